/** The files that say how one deployment runs its release. The owner's Compose file is never rewritten. */

import { createHash } from 'node:crypto';
import { Document, Scalar } from 'yaml';
import { withParameters } from '../../../hosts/parameters.ts';
import { proxyNetwork } from '../names.ts';
import { secretNameFor } from '../recipe/secret-files.ts';
import type { Release } from '../release.ts';
import { type Arranged, arrange } from './arrangement.ts';
import type { ComposeConfig, ComposeService } from './compose-config.ts';
import {
  boundFolder,
  escapeDollars,
  filesUsedBy,
  outermost,
  type RepositoryMount,
  repositoryPath,
  sharedPaths,
  unescapeDollars,
} from './mounts.ts';
import { networksFile } from './networks.ts';
import { layoutRecords, mountPoints } from './storage.ts';
import { isUpgradeVolume } from './upgrades.ts';

const defaultHealthSeconds = 90;

export interface Start {
  id: string;
  stack: string;
  release: Release;
  config: ComposeConfig;
  /** The stack's folder on the server, in full. */
  folder: string;
  mounts: RepositoryMount[];
  checksums: Map<string, string>;
  /** In use by anything but this stack. */
  takenPorts: Set<string>;
  envFile: string;
  /** The database that it upgrades. */
  upgraded?: string;
}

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
    'override.yaml': overrideFile(start, services, shared),
    plan: planFile(start, services, shared),
    networks: networksFile(start.config, start.stack),
    shared: lines(outermost(shared)),
    folders: lines(
      Object.keys(start.config.volumes).flatMap(
        (name) => repositoryPath(boundFolder(start.config, name), releaseFolder(start)) ?? [],
      ),
    ),
    mounts: lines(mountPoints(services)),
    layout: lines(layoutRecords(start.config, services, (source) => sharedSource(start, source, shared))),
  };
}

type Override = ReturnType<typeof serviceOverride>;
type Described = Arranged & { override: Override; fingerprint: string };

const releaseFolder = ({ folder, release }: Start) => `${folder}/releases/${release.number}`;
const lines = (items: string[]) => items.map((item) => `${item}\n`).join('');
const digest = (text: string) => createHash('sha256').update(text).digest('hex').slice(0, 16);
const aliasOf = ({ id }: Start) => `web-${id}`;

function sharedSource(start: Start, source: string | undefined, shared: Set<string>): string | undefined {
  const path = repositoryPath(source, releaseFolder(start));
  return path && shared.has(path) ? escapeDollars(`${start.folder}/shared/${path}`) : undefined;
}

function absentPath(start: Start, source: string | undefined): string | undefined {
  const path = repositoryPath(source, releaseFolder(start));
  return path && start.checksums.get(path) === 'absent' ? path : undefined;
}

function serviceOverride(start: Start, service: Arranged, shared: Set<string>) {
  const { name, config, role, ownImage } = service;
  // Two containers, or two applications, cannot have one name. The others go on finding it by that name.
  const aliases = config.container_name ? { aliases: [config.container_name] } : {};
  const networks = Object.fromEntries(Object.keys(config.networks).map((network) => [network, aliases]));
  // Docker sets HOSTNAME to a name that stands for one network's address, and some servers listen only there.
  const namesItsHost = config.hostname || 'HOSTNAME' in config.environment || /^HOSTNAME=/m.test(start.envFile);
  return {
    ...(role === 'web' && !namesItsHost && { environment: { HOSTNAME: '0.0.0.0' } }),
    ...(config.volumes.some(({ source }) => isUpgradeVolume(source)) && { image: config.image }),
    ...(ownImage && { image: ownImage, pull_policy: 'never' }),
    ...(!saysWhenToRestart(service) && isServer(service) && { restart: 'unless-stopped' }),
    ...(!config.logging && { logging: { driver: 'json-file', options: { 'max-size': '10m', 'max-file': '3' } } }),
    ...(start.release.recipe.secretReaders.includes(name) && {
      env_file: [escapeDollars(`${start.folder}/starts/${start.id}/secrets.env`)],
    }),
    ...(!config.network_mode && {
      networks: { ...networks, ...(role === 'web' && { 'hallvi-proxy': { aliases: [aliasOf(start)] } }) },
    }),
    ports: publishedPorts(start, service),
    volumes: config.volumes.flatMap((volume) => {
      if (isUpgradeVolume(volume.source)) return [volume];
      const source = volume.type === 'bind' && sharedSource(start, volume.source, shared);
      return source ? [{ ...volume, source }] : [];
    }),
  };
}

const saysWhenToRestart = ({ config }: Arranged) => Boolean(config.restart || config.deploy?.restart_policy);

/** Starting a one-shot service again each time it ends could do harm, so only what plainly stays up starts with a restart policy. */
function isServer({ role, config }: Arranged): boolean {
  if (role === 'job') return false;
  const backs = role === 'backing' && (!config.command || config.volumes.some(({ type }) => type === 'volume'));
  return role === 'web' || backs || config.ports.length > 0 || Boolean(config.healthcheck || config.expose);
}

/** Undefined leaves it to the image. */
function webPort({ release: { recipe }, config }: Start): number | undefined {
  const published = config.services[recipe.service]?.ports ?? [];
  return recipe.port ?? (published.length === 1 ? published[0]?.target : undefined);
}

function publishedPorts(start: Start, { role, config }: Arranged): ComposeService['ports'] {
  const { release, takenPorts } = start;
  return config.ports.flatMap(({ published, ...port }): ComposeService['ports'] => {
    if (release.recipe.publicPorts?.includes(Number(published))) return [{ ...port, published }];
    // Visitors come through the proxy, and two containers could not share a port.
    if (role === 'web' && port.target === webPort(start) && port.protocol === 'tcp') return [];
    return [{ ...port, host_ip: '127.0.0.1', ...(published && !takenPorts.has(published) && { published }) }];
  });
}

/** Changes when, and only when, a service needs a new container for anything but its image. */
function fingerprint(start: Start, { name, config }: Arranged, { image: _, env_file, ...override }: Override): string {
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

function overrideFile(start: Start, services: Described[], shared: Set<string>): string {
  const document = new Document(undefined, { aliasDuplicateObjects: false });
  const reset = () => Object.assign(new Scalar(''), { tag: '!reset' });
  const entries = services.map(({ name, role, override, fingerprint }) => [
    name,
    {
      ...override,
      container_name: reset(),
      ports: Object.assign(document.createNode(override.ports), { tag: '!override' }),
      labels: role === 'web' ? { 'hallvi.start': start.id } : { 'hallvi.config': fingerprint },
    },
  ]);
  const moved = (kind: 'configs' | 'secrets') =>
    Object.entries(start.config[kind]).flatMap(([name, { file }]): [string, object][] => {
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
    networks: { 'hallvi-proxy': { name: proxyNetwork(start.stack), external: true } },
    volumes: Object.fromEntries(volumes),
    configs: Object.fromEntries(moved('configs')),
    secrets: Object.fromEntries(moved('secrets')),
  });
  return document.toString({ defaultStringType: 'QUOTE_DOUBLE', lineWidth: 0 });
}

/** A word for each writable mount and published port, which a service cannot hand to its successor while it runs. */
function exclusiveResources({ config: { volumes } }: Start, { name, role, config, override }: Described): string[] {
  const mounts = config.volumes.flatMap(({ source, target, read_only }) => {
    const moved = override.volumes.find((volume) => volume.target === target)?.source;
    return source && !read_only ? (moved ?? volumes[source]?.name ?? source) : [];
  });
  const ports = override.ports.flatMap(({ published, protocol }) => (published ? `${published}/${protocol}` : []));
  return [...mounts, ...ports].map((held) => `${role === 'web' ? '' : name}=${digest(held)}`);
}

/** remote/lib/plan.sh describes these variables. */
function planFile(start: Start, services: Described[], shared: Set<string>): string {
  const { number, recipe } = start.release;
  const web = services.find(({ role }) => role === 'web') as Described;
  const list = (word: (service: Described) => unknown) => services.map(word).filter(Boolean).join(' ');
  const cannotRunTwice =
    web.override.ports.length > 0 ||
    web.config.volumes_from ||
    web.config.volumes.some(({ type, read_only }) => type !== 'tmpfs' && !read_only) ||
    start.mounts.some(({ service, path }) => service === web.name && shared.has(path)) ||
    Object.values(web.config.networks).some((network) => network?.ipv4_address);
  const webIsBuilt = services.some(({ config, ownImage }) => config.build && ownImage === web.ownImage);

  const variables = {
    plan_format: 1,
    release: number,
    web: web.name,
    alias: aliasOf(start),
    port: webPort(start) ?? '',
    health_path: recipe.healthPath ?? '/',
    healthy: recipe.healthPath ? '23' : '234',
    health_seconds: recipe.healthSeconds ?? defaultHealthSeconds,
    in_place: cannotRunTwice ? 'yes' : '',
    web_source: webIsBuilt ? '' : (web.config.image ?? ''),
    services: list(({ name, role, fingerprint }) => role !== 'web' && `${name}=${fingerprint}`),
    roles: list(({ name, role }) => `${name}=${role}`),
    own_images: list(({ name, ownImage }) => ownImage && `${name}=${ownImage}`),
    own: list(({ name, ownImage }) => ownImage && name),
    built: list(({ name, config }) => config.build && name),
    pulled: list(({ config, ownImage }) => !ownImage && config.image),
    jobs: list(({ name, role }) => role === 'job' && name),
    needed: list(({ name, needed }) => needed && name),
    later: list(({ name, later }) => later && name),
    unproven: list((it) => it.role !== 'job' && !saysWhenToRestart(it) && !isServer(it) && it.name),
    borrowers: list(({ name, config }) => config.volumes_from && name),
    holdings: services.flatMap((service) => exclusiveResources(start, service)).join(' '),
  };
  const texts = Object.entries(variables).map(([name, value]) => [name, unescapeDollars(String(value))]);
  return withParameters('', Object.fromEntries(texts));
}
