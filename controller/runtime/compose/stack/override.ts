/** override.yaml, which a deployment lays over the owner's Compose files. */

import { Document, Scalar } from 'yaml';
import { imagePrefix, proxyNetwork } from '../names.ts';
import { asText } from '../recipe/reader/values.ts';
import { secretNameFor } from '../recipe/secret-files.ts';
import { type Arranged, isServer, saysWhenToRestart } from './arrangement.ts';
import { replicasOf } from './compose-config.ts';
import { boundFolder, escapeDollars, filesUsedBy, repositoryPath } from './mounts.ts';
import { cannotRunTwice } from './overlap.ts';
import { isEndpoint, publishedPorts } from './ports.ts';
import { absentPath, aliasOf, clusterReplicasOf, digest, releaseFolder, type Start } from './start.ts';
import { isUpgradeVolume } from './upgrades.ts';

type Override = ReturnType<typeof serviceOverride>;
export type Described = Arranged & { override: Override; fingerprint: string };

export function sharedSource(start: Start, source: string | undefined, shared: Set<string>): string | undefined {
  const path = repositoryPath(source, releaseFolder(start));
  return path && shared.has(path) ? escapeDollars(`${start.folder}/shared/${path}`) : undefined;
}

/**
 * Compose copies a secret into a container as it starts. It cannot if that is read-only, is too late for a twin, and
 * does not start a cluster's replicas, so those get a file. Gives the file's name and its text.
 */
export function secretFile(start: Start, name: string): [string, string] | undefined {
  const { secrets, services } = start.config;
  const { file, environment } = secrets[name] ?? {};
  const users = Object.entries(services).filter(([, it]) => it.secrets.some(({ source }) => source === name));
  const isCopied = users.some(([service]) => start.hasTwins || clusterReplicasOf(start, service));
  const isNeeded = isCopied || users.some(([, it]) => it.read_only);
  const variable = absentPath(start, file) ? secretNameFor(name) : isCopied && asText(environment);
  if (!isNeeded || !variable) return undefined;
  const value = start.values[variable] ?? '';
  // A new value is a new file, so the running release keeps its own.
  return [digest(`${start.stack} ${name} ${value}`), value];
}

export function serviceOverride(start: Start, service: Arranged, shared: Set<string>) {
  const { name, config, role, ownImage } = service;
  // Two containers, or two applications, cannot have one name. The others go on finding it by that name.
  const aliases = config.container_name ? { aliases: [config.container_name] } : {};
  const networks = Object.fromEntries(Object.keys(config.networks).map((network) => [network, aliases]));
  // Docker sets HOSTNAME to a name that stands for one network's address, and some servers listen only there.
  const namesItsHost = config.hostname || 'HOSTNAME' in config.environment || /^HOSTNAME=/m.test(start.envFile);
  const isVisited = isEndpoint(start, service);
  const runsSeveral = replicasOf(config) > 1 || (role === 'web' && !cannotRunTwice(start, service));
  const isPinned = config.image?.includes('@') || config.image?.startsWith(`${imagePrefix(start.stack)}/`);
  const [scaled, spread] = [start.scaling?.scale[name], clusterReplicasOf(start, name)];
  return {
    ...(scaled && { scale: replicasOf(config), deploy: { replicas: replicasOf(config) } }),
    ...(spread && { labels: { 'hallvi.template': String(spread) } }),
    ...(isVisited && !namesItsHost && { environment: { HOSTNAME: '0.0.0.0' } }),
    ...((isPinned || config.volumes.some(({ source }) => isUpgradeVolume(source))) && { image: config.image }),
    ...(ownImage && { image: ownImage, pull_policy: 'never' }),
    ...(!saysWhenToRestart(service) && isServer(service) && { restart: 'unless-stopped' }),
    ...(!config.logging && { logging: { driver: 'json-file', options: { 'max-size': '10m', 'max-file': '3' } } }),
    ...(start.release.recipe.secretReaders.includes(name) && {
      env_file: [escapeDollars(`${start.folder}/starts/${start.id}/secrets.env`)],
    }),
    ...(!config.network_mode && {
      networks: { ...networks, ...(isVisited && { 'hallvi-proxy': { aliases: [aliasOf(start, name)] } }) },
    }),
    ports: publishedPorts(start, service, runsSeveral),
    volumes: config.volumes.flatMap((volume) => {
      if (isUpgradeVolume(volume.source)) return [volume];
      const source = volume.type === 'bind' && sharedSource(start, volume.source, shared);
      return source ? [{ ...volume, source }] : [];
    }),
  };
}

/** Changes when, and only when, a service needs a new container for anything but its image. */
export function fingerprint(
  start: Start,
  { name, config }: Arranged,
  { image: _, scale: _scale, deploy: _deploy, env_file, ...override }: Override,
): string {
  const files = start.mounts.filter(({ service }) => service === name).map(({ path }) => start.checksums.get(path));
  const filling = config.secrets.map(({ source }) => secretNameFor(source));
  const secrets = start.envFile.split('\n').filter((line) => env_file || filling.includes(line.split('=')[0] ?? ''));
  // Only names that the file sets, so that a release from before they counted has the same fingerprint.
  const networks = Object.keys(config.networks).flatMap((key) => {
    const named = start.config.networks[key]?.name;
    return named && named !== `${start.stack}_${key}` ? [named] : [];
  });
  const all = [config, override, secrets, files, filesUsedBy(start.config, config), ...networks];
  const anyRelease = JSON.stringify(all).replaceAll(escapeDollars(releaseFolder(start)), '');
  return digest(anyRelease);
}

export function overrideFile(start: Start, services: Described[], shared: Set<string>): string {
  const document = new Document(undefined, { aliasDuplicateObjects: false });
  const reset = () => Object.assign(new Scalar(''), { tag: '!reset' });
  const entries = services.map(({ name, role, override, fingerprint }) => [
    name,
    {
      ...override,
      container_name: reset(),
      ports: Object.assign(document.createNode(override.ports), { tag: '!override' }),
      labels: {
        ...override.labels,
        ...(role === 'web' ? { 'hallvi.start': start.id } : { 'hallvi.config': fingerprint }),
      },
    },
  ]);
  const moved = (kind: 'configs' | 'secrets') =>
    Object.entries(start.config[kind]).flatMap(([name, { file }]): [string, object][] => {
      const [written] = (kind === 'secrets' && secretFile(start, name)) || [];
      if (written)
        return [
          [
            name,
            { file: escapeDollars(`${start.folder}/secret-files/${written}`), ...(!file && { environment: reset() }) },
          ],
        ];
      if (kind === 'secrets' && absentPath(start, file))
        return [[name, { file: reset(), environment: secretNameFor(name) }]];
      const source = sharedSource(start, file, shared);
      return source ? [[name, { file: source }]] : [];
    });
  const volumes = Object.keys(start.config.volumes).flatMap((name): [string, object][] => {
    if (isUpgradeVolume(name)) return [[name, {}]];
    const device = sharedSource(start, boundFolder(start.config, name), shared);
    return device ? [[name, { driver_opts: { device } }]] : [];
  });
  document.contents = document.createNode({
    services: Object.fromEntries(entries),
    networks:
      start.release.recipe.http === false
        ? {}
        : { 'hallvi-proxy': { name: proxyNetwork(start.stack), external: true } },
    volumes: Object.fromEntries(volumes),
    configs: Object.fromEntries(moved('configs')),
    secrets: Object.fromEntries(moved('secrets')),
  });
  return document.toString({ defaultStringType: 'QUOTE_DOUBLE', lineWidth: 0 });
}
