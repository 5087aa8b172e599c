import { z } from 'zod';
import { describeEvidence } from '../../contract/guard-evidence.ts';
import { Refusal } from '../../contract/refusal.ts';
import { gatedCommand } from '../../operator/command.ts';
import type { Feature } from '../feature.ts';
import { defectInput, handingOff, prepareHandoff } from '../handoffs/hand-off.ts';
import { latestRegression } from './report.ts';

const handOffRegression = gatedCommand({
  name: 'hand_off_regression',
  description:
    'Hand the last regression that the guard found to a coding agent, with its evidence. Without "to", it is kept as text for the owner to copy.',
  slash: { words: '/hand-off-regression', help: 'Write a handoff of what the guard found, for a coding agent' },
  input: z.object({ to: defectInput.shape.to }),

  prepare({ to }, context) {
    const found = latestRegression(context.store, context.application.id);
    if (!found) throw new Refusal(409, 'The guard has found no regression in the latest releases.');
    const { release, summary, evidence } = found;
    return prepareHandoff(
      {
        title: `Release ${release.number} (${release.commit.slice(0, 7)}) is a regression`,
        description: `${summary} Its commit is ${release.commit}: ${release.subject}`,
        evidence: [
          { source: 'The proxy’s access log', text: describeEvidence(evidence).join('\n') },
          ...(evidence.log.trim() ? [{ source: 'The release’s log', text: evidence.log }] : []),
        ],
        criteria: ['The cause is fixed, and a test would have caught it.', 'The next release passes the guard.'],
        to,
      },
      context,
    );
  },
  ...handingOff,
});

/** Comparing a new release with the old one on the server, and rolling a regression back. */
export const guardFeature = { commands: [handOffRegression], handlers: [] } satisfies Feature;
