/** What an application runs, as the owner gives it: a repository, an image or a Compose file. */
import type { z } from 'zod';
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

/** Call it in a transaction. The recipe's other files stay only while they remain part of the same kind of source. */
export function saveSource(
  backend: Backend,
  application: Application,
  { repositoryUrl, image, port, compose }: Omit<z.output<typeof sourceInput>, 'name'>,
): void {
  const { store } = backend;
  const { id } = application;
  const { files = [], ...recipe } = readRecipe(store, id);
  const content = image ? composeForImage(image, port) : compose;
  changeApplication(store, id, { repositoryUrl: repositoryUrl ?? null });
  if (content) {
    const others = application.repositoryUrl ? [] : files.filter(({ path }) => path !== keptComposeFile);
    keepRecipe(backend, id, { ...recipe, files: [{ path: keptComposeFile, content }, ...others] }, 'owner');
  } else if (files.length > 0 && !(repositoryUrl && application.repositoryUrl))
    reviseRecipe(store, id, recipe, 'owner');
}
