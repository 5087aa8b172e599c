/** The files that say how one deployment runs its release. The owner's Compose file is never rewritten. */

import { quotedWords } from '../../../hosts/parameters.ts';
import { adoptedNetworks } from '../adoption/overlay.ts';
import { asLines } from '../lines.ts';
import { outermost } from '../paths.ts';
import { type Arranged, arrange } from './arrangement.ts';
import { dependenciesOf } from './compose-config.ts';
import { boundFolder, escapeDollars, repositoryPath, sharedPaths, unescapeDollars } from './mounts.ts';
import { networksFile } from './networks.ts';
import { type Described, fingerprint, overrideFile, secretFile, serviceOverride, sharedSource } from './override.ts';
import { planFile } from './plan-file.ts';
import { scaledStack } from './scale.ts';
import { absentPath, clusterReplicasOf, releaseFolder, type Start } from './start.ts';
import { layoutRecords, mountPoints } from './storage.ts';

export function startFiles(start: Start): Record<string, string> {
  const { recipe } = start.release;
  const filled = Object.values(start.config.secrets).map(({ file }) => absentPath(start, file));
  const mounts = start.mounts.filter(({ path }) => !filled.includes(path));
  const shared = sharedPaths(mounts, recipe.service, start.checksums);
  const services = arrange(start.config, start.stack, start.release, start.upgraded).map((service) => {
    const override = serviceOverride(start, service, shared);
    return { ...service, override, fingerprint: fingerprint(start, service, override) };
  });
  return {
    ...runtimeFiles(start, services, shared),
    'override.yaml': overrideFile(start, services, shared),
    plan: planFile(start, services),
    networks: networksFile(start.config, start.stack, adoptedNetworks(recipe.files)),
    shared: asLines(outermost(shared)),
    'web-files': asLines(
      mounts
        .filter(({ service, path }) => service === recipe.service && shared.has(path))
        .map(({ path, writable }) => `${writable ? 'rw' : 'ro'} ${path}`),
    ),
    writers: asLines(writers(mounts, services)),
    'secret-files': quotedWords(Object.keys(start.config.secrets).flatMap((name) => secretFile(start, name) ?? [])),
    folders: asLines(
      Object.keys(start.config.volumes).flatMap(
        (name) => repositoryPath(boundFolder(start.config, name), releaseFolder(start)) ?? [],
      ),
    ),
    mounts: asLines(mountPoints(services)),
    ...(start.hasTwins && { jobs: asLines(jobsInOrder(start, services)) }),
    layout: asLines(layoutRecords(start.config, services, (source) => sharedSource(start, source, shared))),
  };
}

function runtimeFiles(start: Start, services: Described[], shared: Set<string>): Record<string, string> {
  const spread = services.flatMap(({ override, ...service }) => {
    const [replicas, { config }] = [clusterReplicasOf(start, service.name), service];
    return replicas
      ? {
          ...service,
          replicas,
          image: override.image ?? config.image ?? '',
          logging: override.logging ?? config.logging,
        }
      : [];
  });
  if (!start.scaling || spread.length === 0) return {};
  function fileOf(kind: 'configs' | 'secrets', name: string): string | undefined {
    const [{ file } = {}, [written] = []] = [
      start.config[kind][name],
      kind === 'secrets' ? secretFile(start, name) : undefined,
    ];
    return written
      ? escapeDollars(`${start.folder}/secret-files/${written}`)
      : (sharedSource(start, file, shared) ?? file);
  }
  const stack = scaledStack(start.config, start.stack, start.release);
  return start.scaling.runtime.files({ ...stack, deployment: start.id, fileOf }, spread, services);
}

/** A service has more dependencies than any of its own dependencies, so sorting by their number gives the order. */
function jobsInOrder({ config }: Start, services: Arranged[]): string[] {
  return services
    .filter(({ role }) => role === 'job')
    .toSorted((a, b) => dependenciesOf(config, a.name).size - dependenciesOf(config, b.name).size)
    .map(({ name, later }) => `${later ? 'later' : 'first'} ${name}`);
}

/** For each writable mount from the repository: its service's image, its user or a dash, and its path. */
function writers(mounts: Start['mounts'], services: Described[]): string[] {
  return services.flatMap(({ name, config, override }) =>
    mounts
      .filter(({ service, writable }) => service === name && writable)
      .map(({ path }) => `${unescapeDollars(`${override.image ?? config.image} ${config.user || '-'}`)} ${path}`),
  );
}
