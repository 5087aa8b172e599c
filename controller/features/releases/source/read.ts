/** Reads what a deploy would release. Nothing here changes anything or sends anything to a server. */

import type { Recipe } from '../../../contract/recipe.ts';
import { withRecipeFile } from '../../../runtime/compose/recipe/recipe-file.ts';
import type { ResolvedRecipe } from '../../../runtime/compose/release.ts';
import { type Fork, findFork, refuseForkSubmodules } from './fork.ts';
import type { SourceContext, Version } from './resolve.ts';
import { exportSource, resolveSource, type WantedSource } from './resolve.ts';
import type { Review } from './review.ts';

export interface OpenSource {
  version: Version;
  folder: string;
  /** The saved recipe, laid over hallvi.yaml. */
  recipe: Recipe;
  /** Adds what the owner should know of hallvi.yaml. */
  noted(resolved: ResolvedRecipe): ResolvedRecipe;
  review?: Review;
  fork?: Fork;
}

/** The folder lasts until `read` has ended. */
export async function readSource<Result>(
  context: SourceContext & { stop: AbortSignal; quit: AbortSignal },
  wanted: WantedSource,
  read: (source: OpenSource) => Promise<Result>,
): Promise<Result> {
  const signal = AbortSignal.any([context.stop, context.quit]);
  const { version, saved, review } = await resolveSource(context, wanted, signal);
  const fork = await findFork(context, wanted, version, signal);
  if (fork && !wanted.from) await refuseForkSubmodules(context, fork, version, signal);
  const { folder, dispose } = await exportSource({ ...context, ...wanted.from }, version, signal);
  try {
    const { recipe, notes: aboutFiles } = await withRecipeFile(folder, saved);
    const notes = aboutFiles.map((value) => ({ label: 'Recipe file', value }));
    const noted = (resolved: ResolvedRecipe) => ({ ...resolved, notes: [...notes, ...(resolved.notes ?? [])] });
    return await read({ version, folder, recipe, noted, review, fork });
  } finally {
    await dispose();
  }
}
