/** A fork's preview gets no secret, no data and no registry login. */

import type { CallPreview } from '../../../contract/owner.ts';
import { Refusal } from '../../../contract/refusal.ts';
import type { PullRequestHead } from '../../../providers/github/open-pull-requests.ts';
import type { Fork } from '../../releases/source/fork.ts';

export const forkNote =
  'A fork’s preview gets no registry login, and none of the secrets that are allowed in previews.';

export function refuseDataForFork({ origin }: Fork): never {
  throw new Refusal(409, `${origin} A fork’s code never gets your data. Preview it by itself, without --data.`);
}

/** For the approval. */
export function describeOrigin(named: PullRequestHead | undefined, fork: Fork | undefined): CallPreview['details'] {
  const pull = named ?? fork?.pull;
  const from = pull?.fork ? `a fork: ${pull.fork}` : `the branch ${pull?.branch}`;
  return [
    ...(pull ? [{ label: 'Pull request', value: `#${pull.number} of ${pull.repository}, from ${from}` }] : []),
    ...(fork ? [{ label: 'Fork', value: `${forkNote} It can read the variables.` }] : []),
  ];
}
