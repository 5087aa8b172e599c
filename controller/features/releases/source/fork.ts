/** Anyone can write a fork's code, so it runs only once the owner has approved that commit, in every mode. */
import { Refusal } from '../../../contract/refusal.ts';
import type { PullRequestHead } from '../../../providers/github/open-pull-requests.ts';
import { listFollowed } from '../../previews/pull-requests/queries.ts';
import { hasBeenLive } from '../queries.ts';
import type { SourceContext, Version, WantedSource } from './resolve.ts';

export interface Fork {
  /** Absent for a commit that no known pull request has as its head. */
  pull?: PullRequestHead;
  /** Where the commit comes from, as a sentence. */
  origin: string;
}

export const forkWarning = (origin: string): string =>
  `${origin} Read its code first: it is built and run on your server.`;

/** Goes by the commit, since GitHub serves a fork's commit to whoever names its id. */
export async function findFork(
  { store, sources, application }: SourceContext,
  wanted: WantedSource,
  { commit, branch, source, unpushed }: Version,
  signal: AbortSignal,
): Promise<Fork | undefined> {
  if (wanted.pull) return wanted.pull.fork ? forkOf(commit, wanted.pull) : undefined;
  // A branch may have been deleted or rewritten since its commit was released.
  if (hasBeenLive(store, application.id, commit)) return undefined;
  if (wanted.from) {
    const origin = wanted.from.release.forkOrigin;
    return origin ? { origin } : undefined;
  }
  const pull = listFollowed(store, application.id).find((each) => each.fork && each.commit === commit);
  if (unpushed) return pull && forkOf(commit, pull);
  const isOwn = branch || source || (await sources.isInHistory(application, commit, signal));
  return isOwn ? undefined : forkOf(commit, pull);
}

function forkOf(commit: string, pull: PullRequestHead | undefined): Fork {
  const origin = pull
    ? `Commit ${commit.slice(0, 7)} of pull request #${pull.number} comes from a fork: ${pull.fork}.`
    : `Commit ${commit.slice(0, 7)} is on no branch or tag of the repository, so it may come from anyone’s fork.`;
  return { pull, origin };
}

/** Submodules are fetched before any approval and with the owner's credentials, so a fork may not say where from. */
export async function refuseForkSubmodules(
  { sources, application }: SourceContext,
  { origin }: Fork,
  { commit, unpushed }: Version,
  signal: AbortSignal,
): Promise<void> {
  if (unpushed || !(await sources.hasOtherSubmodules(application, commit, signal))) return;
  throw new Refusal(
    409,
    `${origin} It has a .gitmodules of its own, and Hallvi would fetch those with your credentials. If you trust it, push it to a branch and name that.`,
  );
}
