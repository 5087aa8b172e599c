/** What a release would do with its services, as far as the commit alone can say. */

import { existsSync } from 'node:fs';
import { join, relative } from 'node:path/posix';
import { engineSigns, systemPaths } from '../backups/data-mounts.ts';
import { stackPath } from '../names.ts';
import { isInside } from '../paths.ts';
import type { Release } from '../release.ts';
import { arrange } from '../stack/arrangement.ts';
import { type ComposeService, replicasOf } from '../stack/compose-config.ts';
import { repositoryMounts } from '../stack/mounts.ts';
import { cannotRunTwice, mayHoldData } from '../stack/overlap.ts';
import { publishedPorts } from '../stack/ports.ts';
import type { Start } from '../stack/start.ts';
import { committedPath, standIn } from './reader/read.ts';
import { asText } from './reader/values.ts';
import type { Survey } from './survey.ts';
import { dockerfileOf } from './web/services.ts';

/** Hallvi names the web service's volumes that only its Dockerfile declares, and those hold the recipe's data folders. */
const ownVolume = 'a volume of its own';

export interface DataPlace {
  service: string;
  /** In the container. */
  path: string;
  /** A volume's name, a folder or `ownVolume`. Null for an unnamed volume, and for a database that no mount covers. */
  source: string | null;
}

export async function forecast(
  { folder, reading: { config } }: Survey,
  release: Release,
): Promise<{ inPlace: boolean; data: DataPlace[] }> {
  const mounts = repositoryMounts(config, standIn.releaseFolder);
  const start: Start = {
    id: '',
    stack: standIn.stack,
    release: { ...release, number: 0 },
    config,
    folder: `${standIn.home}/${stackPath(standIn.stack)}`,
    mounts,
    checksums: new Map(mounts.map(({ path }) => [path, existsSync(join(folder, path)) ? '' : 'absent'])),
    takenPorts: new Set(),
    ownPorts: new Set(),
    envFile: '',
    values: {},
  };
  const isInline = (source?: string) =>
    release.recipe.template?.files.some(({ path }) => path === committedPath(source));
  const data: DataPlace[] = [];
  let inPlace = false;
  // With files that only the server can read, the web service may not be among these.
  const services = config.services[release.recipe.service] ? arrange(config, standIn.stack, release) : [];
  for (const service of services) {
    const { volumes = [] } = (await dockerfileOf(folder, service.config)) ?? {};
    const mounted = service.config.volumes.filter(
      (mount) =>
        mayHoldData(start, mount) &&
        !isInline(mount.source) &&
        !(mount.type === 'bind' && systemPaths.test(mount.source ?? '')),
    );
    const unmounted = [...new Set([...volumes, ...databaseFolder(service.config)])].filter(
      (path) => !service.config.volumes.some(({ target }) => isInside(path, target) || isInside(target, path)),
    );
    data.push(
      ...mounted.map(({ source, target }) => ({ service: service.name, path: target, source: asWritten(source) })),
      ...unmounted.map((path) => ({
        service: service.name,
        path,
        source: service.role === 'web' && volumes.includes(path) ? ownVolume : null,
      })),
    );
    if (service.role !== 'web') continue;
    const runsAlone = cannotRunTwice(start, service);
    const ports = publishedPorts(start, service, replicasOf(service.config) > 1 || !runsAlone);
    inPlace = runsAlone || volumes.length > 0 || ports.some(({ published }) => published);
  }
  return { inPlace, data };
}

function databaseFolder({ image = '', environment }: ComposeService): string[] {
  const sign = engineSigns.find((each) => each.engine !== 'redis' && new RegExp(each.image).test(image));
  return sign ? [asText(environment.PGDATA) || sign.folder] : [];
}

/** Without the stand-ins for the server's folders. */
function asWritten(source: string | undefined): string | null {
  const inCommit = committedPath(source);
  if (inCommit) return inCommit === '.' ? inCommit : `./${inCommit}`;
  if (source?.startsWith(`${standIn.home}/.hallvi/`)) return relative(standIn.releaseFolder, source);
  return source?.replace(`${standIn.home}/`, '~/') || null;
}
