/** What the owner should know of a resolved recipe, beyond what resolving it has found. */
import { overlayPath } from '../../../runtime/compose/adoption/overlay.ts';
import { overlayNotes } from '../../../runtime/compose/adoption/overruled.ts';
import { readCompose } from '../../../runtime/compose/recipe/reader/read.ts';
import type { ResolvedRecipe } from '../../../runtime/compose/release.ts';

/** `folder` is the one that the recipe was resolved in. */
export async function reviewRecipe(
  folder: string,
  recipe: ResolvedRecipe,
  values: Record<string, string>,
): Promise<ResolvedRecipe> {
  const { composeFiles, profiles, publicPorts = [], notes = [], template } = recipe;
  if (template || (publicPorts.length === 0 && !composeFiles.includes(overlayPath))) return recipe;
  const files = { folder, files: composeFiles, profiles, values };
  const { config, unread } = await readCompose(files);
  const bound = Object.values(config.services).flatMap(({ ports }) => ports);
  const isOnLoopback = (port: number) => {
    const own = bound.filter(({ published }) => Number(published) === port);
    return own.length > 0 && own.every(({ host_ip = '' }) => /^(127\.|::1$)/.test(host_ip));
  };
  return {
    ...recipe,
    // A file that only the server can read may publish the same port on another address.
    loopbackPorts: unread.length > 0 ? [] : publicPorts.filter(isOnLoopback),
    notes: [...notes, ...(await overlayNotes(files, config))],
  };
}
