/** Where a release's files come from: a commit, or with no repository, the files that the recipe keeps. */

import { createHash } from 'node:crypto';
import type { Recipe } from '../../../contract/recipe.ts';
import { Refusal } from '../../../contract/refusal.ts';
import { clipped } from '../../../contract/text.ts';
import type { ExportedCommit, LocalCommit, Sources } from '../../../providers/git/sources.ts';
import type { PullRequestHead } from '../../../providers/github/open-pull-requests.ts';
import type { KeptFile } from '../../../runtime/compose/recipe/kept-files.ts';
import { imagesNamedIn } from '../../../runtime/compose/recipe/kept-files.ts';
import type { Release } from '../../../runtime/compose/release.ts';
import type { Application } from '../../../store/applications.ts';
import type { Store } from '../../../store/store.ts';
import { findKeptRelease, findUnpushedRelease, readRecipe } from '../queries.ts';
import { type Review, reviewOf } from './review.ts';

export interface SourceContext {
  store: Store;
  sources: Sources;
  application: Application;
}

export type Version = Omit<Release, 'number' | 'recipe'>;

export interface WantedSource {
  ref?: string;
  /** A folder on this computer, in which `ref` is looked up in place of the repository. */
  checkout?: string;
  /** The release of another application, whose files are taken in place of either. */
  from?: { application: Application; release: Release };
  /** The pull request whose head `ref` is, if it was asked for as one. */
  pull?: PullRequestHead;
}

/** What `ref` names now, and the saved recipe to run it with. For kept files, a ref is the start of their hash. */
export async function resolveSource(
  context: SourceContext,
  wanted: WantedSource,
  signal: AbortSignal,
): Promise<{ version: Version; saved: Recipe; review?: Review }> {
  const { store, sources, application } = context;
  const { ref } = wanted;
  const saved = readRecipe(store, application.id);
  if (wanted.from) {
    const { commit, branch, subject, source, unpushed, recipe } = wanted.from.release;
    return {
      version: { commit, branch, subject, source, unpushed },
      saved: source ? { ...saved, files: recipe.files } : saved,
    };
  }
  const local = await resolveLocal(context, wanted, signal);
  if (local) {
    const { commit, branch, subject, unpushed, builtOn } = local;
    const version = { commit, branch, subject, ...(unpushed && { unpushed: { builtOn } }) };
    return { version, saved, review: reviewOf(context, local, wanted.checkout) };
  }
  if (application.repositoryUrl) return { version: await sources.resolve(application, ref, signal), saved };

  const files = ref ? filesOfVersion(store, application.id, saved.files ?? [], ref) : saved.files;
  if (!files?.length)
    throw new Refusal(
      409,
      'This application has no repository, image or Compose file. The owner adds one on its Deployments screen, or Pi saves a compose.yaml in the recipe’s files.',
    );
  return { version: versionOfFiles(files), saved: { ...saved, files } };
}

/** A commit that was deployed from a checkout can be named by its id, as a restore on a new server does. */
function resolveLocal(
  { store, sources, application }: SourceContext,
  { ref, checkout }: WantedSource,
  signal: AbortSignal,
): Promise<LocalCommit | undefined> | undefined {
  if (checkout !== undefined) return sources.resolveLocal(application, checkout, ref ?? 'HEAD', signal);
  const earlier = ref && /^[\da-f]{7,40}$/i.test(ref) && findUnpushedRelease(store, application.id, ref);
  return earlier && application.repositoryUrl
    ? sources.resolveUnpushed(application, earlier.release, signal)
    : undefined;
}

export function versionOfFiles(files: KeptFile[]): Version {
  const images = imagesNamedIn(files);
  const subject = clipped((images.length > 0 ? images : files.map(({ path }) => path)).join(', '), 200);
  return { commit: hashOf(files), branch: null, subject, source: 'files' };
}

/** The recipe's files are still to be added to the folder. */
export function exportSource(
  { sources, application }: SourceContext,
  { source, commit, unpushed }: Version,
  signal: AbortSignal,
): Promise<ExportedCommit> {
  return source === 'files' ? sources.emptyFolder() : sources.export(application, commit, signal, Boolean(unpushed));
}

function filesOfVersion(store: Store, applicationId: string, current: KeptFile[], ref: string): KeptFile[] | undefined {
  if (ref === 'HEAD') return current;
  const start = ref.toLowerCase();
  if (/^[\da-f]{7,40}$/.test(start)) {
    if (hashOf(current).startsWith(start)) return current;
    const earlier = findKeptRelease(store, applicationId, start);
    if (earlier) return earlier.release.recipe.files;
  }
  throw new Refusal(
    404,
    `This application has no repository, and none of its releases has the version "${ref}". HEAD names its files as they are saved now.`,
  );
}

/** As long as a commit's id, in whose place it stands. */
function hashOf(files: KeptFile[]): string {
  const sorted = files.map(({ path, content }) => `${path}\0${content}\0`).sort();
  return createHash('sha256').update(sorted.join('')).digest('hex').slice(0, 40);
}
