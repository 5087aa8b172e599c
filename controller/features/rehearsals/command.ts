import { z } from 'zod';
import { oneLine } from '../../contract/inputs.ts';
import { gatedCommand } from '../../operator/command.ts';
import { asksWithCause } from '../../operator/gate.ts';
import { checkout, readCheckout, ref, withCheckout } from '../releases/inputs.ts';
import { prepareRehearsal } from './plan.ts';
import { rehearsalResult } from './report.ts';
import { rehearsalRunner } from './run.ts';

export const rehearse = gatedCommand({
  name: 'rehearse',
  description:
    'Try a release on the newest backup, in a scratch stack: migrate, start the new code, then the running code. It reports the time, the tables and rows gained or lost, and whether a rollback would start. The real data is not touched.',
  rules: asksWithCause,
  printsProgress: true,
  usesSettings: ['recipe'],
  slash: {
    words: '/rehearse',
    help: 'Try a release’s migration on the newest backup',
    parse(text) {
      const from = /^--from[=\s]\s*(.+)/.exec(text)?.[1];
      const { rest, checkout } = readCheckout(text);
      return from ? { from } : /\s|^-/.test(rest) ? undefined : { ref: rest || undefined, checkout };
    },
    usage:
      'Write /rehearse alone, or with one branch, tag or commit, as in: /rehearse main. /rehearse --from staging tries the images that /promote would release.',
    argument: ({ ref, checkout, from }) => (from ? `--from ${from}` : withCheckout(ref, checkout)),
  },
  verb: {
    name: 'rehearse',
    description: 'Tries a commit’s migration on the newest backup, apart from production.',
    inputs: { ref: '', checkout: '' },
    positional: ['ref'],
    harmless: true,
  },
  input: z
    .object({ ref, checkout, from: oneLine(250).optional().describe('In place of a commit, what promote would take.') })
    .refine(({ ref, checkout, from }) => !(from && (ref || checkout)), 'Give "from" or a commit, not both.'),
  result: rehearsalResult,
  prepare: (input, context) => prepareRehearsal(context, input),
  ...rehearsalRunner,
});
