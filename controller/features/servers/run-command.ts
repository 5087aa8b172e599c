import { z } from 'zod';
import { secretName } from '../../contract/inputs.ts';
import { limits } from '../../contract/limits.ts';
import type { Risk } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import { splitFirstWord } from '../../contract/text.ts';
import { duration } from '../../contract/time.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import { gatedCommand } from '../../operator/command.ts';
import { ask, intent } from '../../operator/fields.ts';
import { asksUnlessBypass, asksWithCause } from '../../operator/gate.ts';
import { asJob } from '../../operator/job-command.ts';
import { commandRisks, scriptOnlyReads } from '../../operator/risks.ts';
import { storedValues } from '../../vault/environment.ts';
import {
  type BackupFirstPlan,
  backedUp,
  backupFirst,
  howToUndo,
  prepareBackupFirst,
} from '../backups/before-commands.ts';

const noBackup = '--no-backup';

export const serverBash = gatedCommand({
  name: 'server_bash',
  description:
    'Run a bash script on the server, in the user’s home, with no terminal or input. Nothing carries over between calls.',
  offered: 'with-server',
  rules: asksWithCause,
  canBeAllowed: true,
  callOnlyReads: scriptOnlyReads,
  slash: {
    words: '/run',
    help: 'Run a command on the server',
    parse: (text) => {
      const [first, rest] = splitFirstWord(text);
      const input = first === noBackup ? { command: rest, withoutBackup: true } : { command: text };
      return input.command ? { intent: 'Run a command', ...input } : undefined;
    },
    usage: 'Write the command after /run, as in: /run uptime',
    argument: ({ command, withoutBackup }) => (withoutBackup ? `${noBackup} ${command}` : command),
    rules: asksUnlessBypass('It was sent with /run, so no model has judged it.'),
  },
  input: z.object({
    intent,
    command: z
      .string()
      .min(1)
      .max(limits.commandCharacters)
      .refine((text) => !text.includes('\0'), 'It holds a NUL character'),
    secrets: z.array(secretName).max(50).optional().describe('Secrets or variables to put in its environment.'),
    timeoutSeconds: z
      .int()
      .min(1)
      .max(limits.longestTimeoutSeconds)
      .optional()
      .describe(`Default ${limits.defaultTimeoutSeconds}.`),
    asRoot: z.boolean().optional().describe('In place of sudo.'),
    withoutBackup: z.boolean().optional().describe('Only after the backup before a command failed.'),
    ask,
  }),
  result: backedUp,
  afterword: howToUndo,

  prepare(input, context) {
    const { intent, command, secrets = [], timeoutSeconds = limits.defaultTimeoutSeconds, asRoot = false, ask } = input;
    const { host } = context.application;
    if (!host) throw new Refusal(409, 'This application has no server yet. The owner chooses where it runs in Hallvi.');
    storedValues(context, secrets);

    const first = prepareBackupFirst(context, command, input.withoutBackup ?? false);
    const risks: Risk[] = [...first.risks, ...commandRisks(command)];
    if (asRoot) risks.push({ kind: 'root', text: 'Runs as root.' });
    if (host.kind === 'local')
      risks.push({ kind: 'unconfined', text: 'Runs on this computer, with access to all your files.' });
    const details = [{ label: 'Time limit', value: duration(timeoutSeconds * 1_000) }, ...first.details];
    const plan: BackupFirstPlan = { host, command, secrets, timeoutSeconds, asRoot, backup: first.backup };
    return { plan, ask, preview: { intent, target: hostLabel(host), command, details, secrets, risks } };
  },

  ...backupFirst(asJob),
});
