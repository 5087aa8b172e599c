import { z } from 'zod';
import { limits } from '../../contract/limits.ts';
import type { Risk } from '../../contract/owner.ts';
import { duration } from '../../contract/time.ts';
import { gatedCommand } from '../../operator/command.ts';
import { ask, intent } from '../../operator/fields.ts';
import { asksWithCause } from '../../operator/gate.ts';
import { asJob } from '../../operator/job-command.ts';
import { commandRisks, scriptOnlyReads } from '../../operator/risks.ts';
import { shellScript } from '../../providers/git/checkout/sandbox.ts';
import { openCheckout, repositoryTarget, textWithoutNul } from './checkout.ts';

const sandboxNames = { bwrap: 'bubblewrap', 'sandbox-exec': 'sandbox-exec' };

export const repositoryBash = gatedCommand({
  name: 'repository_bash',
  description:
    "Run a bash script at the root of your checkout of the repository, on the owner's computer and not on the server. The checkout has no .git. Expect no secrets, no Docker, no network and none of the owner's files.",
  rules: asksWithCause,
  callOnlyReads: scriptOnlyReads,
  input: z.object({
    intent,
    command: textWithoutNul.min(1).max(limits.repositoryCommandCharacters),
    network: z.boolean().optional().describe('Let it use the network, as to install packages.'),
    timeoutSeconds: z.int().min(1).max(limits.longestTimeoutSeconds).optional(),
    ask,
  }),

  async prepare({ intent, command, network = false, timeoutSeconds = limits.defaultTimeoutSeconds, ask }, context) {
    const [checkout, sandbox] = await Promise.all([openCheckout(context), context.checkouts.sandbox()]);
    const unconfined = (text: string): Risk => ({ kind: 'unconfined', text });
    const risks = sandbox.program
      ? network
        ? [unconfined('Can use the network, and so reach the services on this computer.')]
        : []
      : [
          unconfined(
            'Runs on this computer with no sandbox, so it can read your SSH keys and Hallvi’s secrets. On Linux, a working bubblewrap confines it.',
          ),
          ...commandRisks(command),
        ];
    const details = [
      { label: 'Time limit', value: duration(timeoutSeconds * 1_000) },
      { label: 'Sandbox', value: sandbox.program ? sandboxNames[sandbox.program] : 'None' },
    ];
    const script = shellScript(sandbox, { ...checkout, command, network });
    return {
      plan: { host: { kind: 'local' as const }, command: script, secrets: [], timeoutSeconds, asRoot: false },
      ask,
      preview: { intent, target: repositoryTarget, command, details, secrets: [], risks },
    };
  },

  ...asJob,
});
