/** Anyone can write a fork's code. It runs only once the owner has approved that commit, with no secret and no data. */
import type { CallPreview } from '../../../contract/owner.ts';
import { Refusal } from '../../../contract/refusal.ts';
import type { PullRequestHead } from '../../../providers/github/open-pull-requests.ts';
import type { ReleaseContext } from '../../releases/context.ts';
import type { OpenSource } from '../../releases/source/read.ts';
import { resolveSource, type WantedSource } from '../../releases/source/resolve.ts';
import { listFollowed } from './queries.ts';

export interface Fork {
  /** Absent for a commit that no known pull request has as its head. */
  pull?: PullRequestHead;
  origin: string;
  warning: string;
}

export const forkNote = 'A fork’s preview gets none of the secrets that are allowed in previews.';

/** Goes by the commit, since GitHub serves a fork's commit to whoever names its id. */
export async function findFork(
  { store, sources, application, stop, quit }: ReleaseContext,
  { commit, branch, source, unpushed }: OpenSource['version'],
  named: PullRequestHead | undefined,
): Promise<Fork | undefined> {
  if (named) return named.fork ? forkOf(commit, named) : undefined;
  const pull = listFollowed(store, application.id).find((each) => each.fork && each.commit === commit);
  if (unpushed) return pull && forkOf(commit, pull);
  const isOwn = branch || source || (await sources.isInHistory(application, commit, AbortSignal.any([stop, quit])));
  return isOwn ? undefined : forkOf(commit, pull);
}

function forkOf(commit: string, pull: PullRequestHead | undefined): Fork {
  const origin = pull
    ? `Commit ${commit.slice(0, 7)} of pull request #${pull.number} comes from a fork: ${pull.fork}.`
    : `Commit ${commit.slice(0, 7)} is on no branch or tag of the repository, so it may come from anyone’s fork.`;
  return { pull, origin, warning: `${origin} Read its code first: it is built and run on your server.` };
}

/** Submodules are fetched before any approval and with the owner's credentials, so a fork may not say where from. */
export async function refuseForkSubmodules(
  context: ReleaseContext,
  wanted: WantedSource,
  named: PullRequestHead | undefined,
): Promise<void> {
  const mayBeFork = named ? named.fork : !wanted.checkout && /^[\da-f]{4,40}$/i.test(wanted.ref ?? '');
  if (!mayBeFork) return;
  const signal = AbortSignal.any([context.stop, context.quit]);
  const { version } = await resolveSource(context, wanted, signal);
  const fork = !version.unpushed && (await findFork(context, version, named));
  if (fork && (await context.sources.hasOtherSubmodules(context.application, version.commit, signal)))
    throw new Refusal(
      409,
      `${fork.origin} It has a .gitmodules of its own, and Hallvi would fetch those with your credentials. If you trust it, push it to a branch and preview that.`,
    );
}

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
