/** Where a release's files come from: a commit, or with no repository, the files that the recipe keeps. */
import { createHash } from 'node:crypto';
import type { Recipe } from '../../contract/recipe.ts';
import { Refusal } from '../../contract/refusal.ts';
import { clipped } from '../../contract/text.ts';
import type { ExportedCommit, Sources } from '../../providers/git/sources.ts';
import { imagesNamedIn } from '../../runtime/compose/recipe/kept-files.ts';
import type { Release } from '../../runtime/compose/release.ts';
import type { Application } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { findKeptRelease, readRecipe } from './queries.ts';

interface SourceContext {
  store: Store;
  sources: Sources;
  application: Application;
}

type Version = Omit<Release, 'number' | 'recipe'>;
type Files = NonNullable<Recipe['files']>;

/** What `ref` names now, and the saved recipe to run it with. For kept files, a ref is the start of their hash. */
export async function resolveSource(
  { store, sources, application }: SourceContext,
  ref: string | undefined,
  signal: AbortSignal,
): Promise<{ version: Version; saved: Recipe }> {
  const saved = readRecipe(store, application.id);
  if (application.repositoryUrl) return { version: await sources.resolve(application, ref, signal), saved };

  const files = ref ? filesOfVersion(store, application.id, saved.files ?? [], ref) : saved.files;
  if (!files?.length)
    throw new Refusal(
      409,
      'This application has no repository, image or Compose file. The owner adds one on its Deployments screen, or Pi saves a compose.yaml in the recipe’s files.',
    );
  return { version: versionOfFiles(files), saved: { ...saved, files } };
}

export function versionOfFiles(files: Files): Version {
  const images = imagesNamedIn(files);
  const subject = clipped((images.length > 0 ? images : files.map(({ path }) => path)).join(', '), 200);
  return { commit: hashOf(files), branch: null, subject, source: 'files' };
}

/** The recipe's files are still to be added to the folder. */
export function exportSource(
  { sources, application }: SourceContext,
  { source, commit }: Version,
  signal: AbortSignal,
): Promise<ExportedCommit> {
  return source === 'files' ? sources.emptyFolder() : sources.export(application, commit, signal);
}

function filesOfVersion(store: Store, applicationId: string, current: Files, ref: string): Files | undefined {
  const start = ref.toLowerCase();
  if (/^[\da-f]{7,40}$/.test(start)) {
    if (hashOf(current).startsWith(start)) return current;
    const earlier = findKeptRelease(store, applicationId, start);
    if (earlier) return earlier.release.recipe.files;
  }
  throw new Refusal(
    404,
    `This application has no repository, and none of its releases has the version "${ref}". Send /deploy alone for its files as they are saved now.`,
  );
}

/** As long as a commit's id, in whose place it stands. */
function hashOf(files: Files): string {
  const sorted = files.map(({ path, content }) => `${path}\0${content}\0`).sort();
  return createHash('sha256').update(sorted.join('')).digest('hex').slice(0, 40);
}
