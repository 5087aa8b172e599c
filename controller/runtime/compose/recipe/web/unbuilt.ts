/** The repository's own application, where its Compose file may only be what a developer runs beside that. */
import { join } from 'node:path/posix';
import type { RecipeChoice } from '../../../../contract/releases.ts';
import { dockerfileNames, generatedDockerfile } from '../choose-files.ts';
import { openProject, otherLanguages } from '../generate/project.ts';
import { pythonManifests } from '../generate/python-packages.ts';
import { committedPath, dockerfilePath } from '../reader/read.ts';
import type { ServiceFacts } from './services.ts';

export interface Unbuilt {
  /** Its Dockerfile, or a file such as package.json. */
  file: string;
  /** Runs it in place of the Compose file. */
  choice?: RecipeChoice;
}

export async function findUnbuilt(
  checkout: string,
  folder: string,
  services: ServiceFacts[],
): Promise<Unbuilt | undefined> {
  // A recipe that names its Compose files needs no folder.
  const { names = [] } = (await openProject(checkout, folder).catch(() => undefined)) ?? {};
  const dockerfile = dockerfileNames.find((name) => names.includes(name));
  if (dockerfile) {
    const file = join(folder, dockerfile);
    if (services.some(({ config }) => dockerfilePath(config.build) === file)) return undefined;
    return { file, choice: { label: 'The Dockerfile alone, with no Compose file', recipe: { dockerfile: file } } };
  }
  // Any other service may run an image that was built of this repository elsewhere.
  const mayRunIt = ({ kind, config }: ServiceFacts) =>
    config.build ||
    !['support', 'tool', 'idle'].includes(kind) ||
    config.volumes.some(({ source }) => committedPath(source) === folder);
  if (services.some(mayRunIt)) return undefined;
  const other = names.find((name) => otherLanguages.test(name));
  if (other) return { file: join(folder, other) };
  const manifest = names.find((name) => ['package.json', ...pythonManifests].includes(name));
  const label = 'The repository’s own application, with a generated Dockerfile and no Compose file';
  return manifest
    ? { file: join(folder, manifest), choice: { label, recipe: { dockerfile: generatedDockerfile } } }
    : undefined;
}
