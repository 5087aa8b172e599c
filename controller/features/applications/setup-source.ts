/** What an application runs, as the owner gives it: a repository, an image or a Compose file. */
import type { z } from 'zod';
import type { Recipe } from '../../contract/recipe.ts';
import type { Source, sourceInput } from '../../contract/setup.ts';
import { composeForImage, imagesNamedIn, keptComposeFile } from '../../runtime/compose/recipe/kept-files.ts';
import { type Application, changeApplication } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import type { Backend } from '../feature.ts';
import { readRecipe } from '../releases/queries.ts';
import { keepRecipe, reviseRecipe } from '../releases/recipe/save.ts';

export function sourceOf(store: Store, { id, repositoryUrl }: Application): Source {
  if (repositoryUrl) return { kind: 'repository', repositoryUrl };
  const { files = [] } = readRecipe(store, id);
  if (files.length === 0) return { kind: 'none' };
  const compose = files.find(({ path }) => path === keptComposeFile)?.content ?? '';
  // An image is stored as the Compose file that Hallvi wrote for it.
  const [image = ''] = imagesNamedIn(files);
  const port = Number(/- (\d+)\n$/.exec(compose)?.[1]) || undefined;
  return compose === composeForImage(image, port) ? { kind: 'image', image, port } : { kind: 'compose', compose };
}

/** The recipe's fields that name a source's own files, services and ports. They mean nothing for another kind of source. */
const partsOfSource = [
  'files',
  'folder',
  'composeFiles',
  'dockerfile',
  'service',
  'port',
  'http',
  'endpoints',
  'environmentFor',
  'profiles',
  'jobs',
];

/** Call it in a transaction. */
export function saveSource(
  backend: Backend,
  application: Application,
  { repositoryUrl, image, port, compose }: Omit<z.output<typeof sourceInput>, 'name'>,
): void {
  const { store } = backend;
  const { id } = application;
  const kind = repositoryUrl ? 'repository' : image ? 'image' : compose ? 'compose' : 'none';
  const isSameKind = kind === sourceOf(store, application).kind;
  const fields = Object.entries(readRecipe(store, id));
  const recipe: Recipe = Object.fromEntries(fields.filter(([field]) => isSameKind || !partsOfSource.includes(field)));
  const content = image ? composeForImage(image, port) : compose;
  changeApplication(store, id, { repositoryUrl: repositoryUrl ?? null });
  if (content) {
    const others = recipe.files?.filter(({ path }) => path !== keptComposeFile) ?? [];
    keepRecipe(backend, id, { ...recipe, files: [{ path: keptComposeFile, content }, ...others] }, 'owner');
  } else if (Object.keys(recipe).length < fields.length) reviseRecipe(store, id, recipe, 'owner');
}
