/** Reads what a deploy would release. Nothing here changes anything or sends anything to a server. */
import type { Recipe } from '../../../contract/recipe.ts';
import { withRecipeFile } from '../../../runtime/compose/recipe/recipe-file.ts';
import type { Release, ResolvedRecipe } from '../../../runtime/compose/release.ts';
import { exportSource, resolveSource, type WantedSource } from './resolve.ts';
import type { Review } from './review.ts';

export interface OpenSource {
  version: Omit<Release, 'number' | 'recipe'>;
  folder: string;
  /** The saved recipe, laid over hallvi.yaml. */
  recipe: Recipe;
  /** Adds what the owner should know of hallvi.yaml. */
  noted(resolved: ResolvedRecipe): ResolvedRecipe;
  review?: Review;
}

/** The folder lasts until `read` has ended. */
export async function readSource<Result>(
  context: Parameters<typeof resolveSource>[0] & { stop: AbortSignal; quit: AbortSignal },
  wanted: WantedSource,
  read: (source: OpenSource) => Promise<Result>,
): Promise<Result> {
  const signal = AbortSignal.any([context.stop, context.quit]);
  const { version, saved, review } = await resolveSource(context, wanted, signal);
  const { folder, dispose } = await exportSource({ ...context, ...wanted.from }, version, signal);
  try {
    const { recipe, notes: aboutFiles } = await withRecipeFile(folder, saved);
    const notes = aboutFiles.map((value) => ({ label: 'Recipe file', value }));
    const noted = (resolved: ResolvedRecipe) => ({ ...resolved, notes: [...notes, ...(resolved.notes ?? [])] });
    return await read({ version, folder, recipe, noted, review });
  } finally {
    await dispose();
  }
}
