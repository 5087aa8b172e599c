/** The job of a deployment that adopts a project: see remote/adopt/take-over.sh. */

import { createHash } from 'node:crypto';
import { withParameters } from '../../../hosts/parameters.ts';
import takeOver from '../../../remote/adopt/take-over.sh';
import { systemPaths } from '../backups/data-mounts.ts';
import { isInside, outermost } from '../paths.ts';
import type { Project } from './projects.ts';
import { mostComparedFiles } from './server-files.ts';

export interface Takeover {
  project: Project;
  /** The volumes and paths of which a safety copy is taken. */
  places: string[];
  /** The mounts' sources that hold no data, and that the release fills by itself. */
  followed: string[];
  /** What hash-files.sh printed for those that are paths. If that has changed, they may hold data after all. */
  listings: Map<string, string[]>;
  /** The project's networks that nothing will use. Their names are held, so that its folder can start no container. */
  oldNetworks: string[];
  /** The services that need none of those. Only their containers' names keep `docker compose up` from starting them. */
  stillRunnable: string[];
  /** The names to give to images, by their ids. */
  imageTags: Map<string, string>;
  /** The id of the image that the web service runs, if it is to keep that and pull none. */
  webImageId: string | undefined;
}

export function adoptionJob(
  job: string,
  { project, places, followed, listings, oldNetworks, stillRunnable, imageTags, webImageId }: Takeover,
): string {
  const listed = [...listings.values()].flatMap((files) => ['path', ...files].map((line) => `${line}\n`));
  return withParameters(`${takeOver}\n${job}`, {
    adopts: project.name,
    old_project: project.hallvi ? '' : project.name,
    old_containers: project.containerIds.join(' '),
    old_services: project.services.map(({ name }) => name).join(' '),
    old_networks: oldNetworks.join(' '),
    startable: project.services
      .flatMap(({ name, containerNames }) => (stillRunnable.includes(name) ? containerNames : []))
      .join('\n'),
    image_tags: [...imageTags].flat().join(' '),
    same_web_image: webImageId ?? '',
    places: places.join('\n'),
    followed: followed.join('\n'),
    compared: [...listings.keys()].join('\n'),
    compared_hash: createHash('sha256').update(listed.join('')).digest('hex'),
    most_compared: mostComparedFiles,
  });
}

/** Each volume and path that the project can write to, but for the server's own files and what is inside another. */
export function dataPlaces({ services, home }: Project, followed: string[] = []): string[] {
  const sources = services.flatMap(({ mounts }) => mounts.flatMap(({ source, writable }) => (writable ? source : [])));
  // A copy of a folder above Hallvi's own would have to hold itself.
  const places = sources.filter(
    (it) =>
      !followed.includes(it) &&
      !systemPaths.test(it) &&
      !isInside(`${home}/.hallvi`, it) &&
      !it.includes('_hallvi-built-'),
  );
  return outermost(places).sort();
}

/** The paths that stay on the server and that the project only reads. A backup has only what a service can write to. */
export function readOnlyPaths(project: Project, followed: string[]): string[] {
  const places = dataPlaces(project, followed);
  const sources = project.services.flatMap(({ mounts }) =>
    mounts.flatMap(({ source, isVolume, writable }) => (isVolume || writable ? [] : source)),
  );
  return [...new Set(sources)].filter(
    (path) => !followed.includes(path) && !systemPaths.test(path) && !places.some((place) => isInside(path, place)),
  );
}
