/** `refs/pull/7/head` names a pull request. With `@COMMIT` after it, it is refused once the head has moved. */
import { Refusal } from '../../../contract/refusal.ts';
import { findPullRequest, type PullRequestHead } from '../../../providers/github/open-pull-requests.ts';
import type { ReleaseContext } from '../../releases/context.ts';
import { findFollowed } from './queries.ts';
import { openRepository } from './repository.ts';

const pattern = /^refs\/pull\/([1-9]\d{0,9})\/head(?:@([\da-f]{7,40}))?$/;

export const pullRequestRef = (number: number): string => `refs/pull/${number}/head`;

export const previewRequest = ({ number, commit }: PullRequestHead): string =>
  `/preview ${pullRequestRef(number)}@${commit}`;

/** Nothing, for a ref of another kind. */
export async function findNamedPullRequest(
  context: ReleaseContext,
  ref: string | undefined,
): Promise<PullRequestHead | undefined> {
  const [, digits, commit = ''] = pattern.exec(ref ?? '') ?? [];
  if (!digits) return undefined;
  const { store, application, stop, quit } = context;
  const number = Number(digits);
  const followed = findFollowed(store, application.id, number);
  // Hallvi's own request comes straight after a poll. It is never sent again, so it must not fail on asking once more.
  if (followed?.state === 'open' && followed.commit === commit && !followed.fork) return followed;

  const { api, repository } = openRepository(context, application, AbortSignal.any([stop, quit]));
  const pull = await findPullRequest(api, repository, number);
  if (!pull) throw new Refusal(404, `${repository} has no pull request #${number} that the GitHub token may read.`);
  if (pull.state !== 'open')
    throw new Refusal(409, `Pull request #${number} was ${pull.state}. Only an open one gets a preview.`);
  if (!pull.commit.startsWith(commit))
    throw new Refusal(
      409,
      `The head of pull request #${number} is ${pull.commit.slice(0, 7)}, not ${commit.slice(0, 7)}. Read what changed, then send: ${previewRequest(pull)}`,
    );
  return pull;
}

/** A checkout, or a branch or tag of that name, would take the place of the pull request's own preview. */
export function refuseReservedRef(ref: string): void {
  if (pattern.test(ref))
    throw new Refusal(400, `${ref} is the name of a pull request’s preview. Send /preview with that name alone.`);
}
