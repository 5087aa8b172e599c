/**
 * A preview, a rehearsal or a second environment runs the Compose file that was written for production, often on
 * production's server. This makes Compose's reading of that file into one that shares nothing with production.
 */

import { relative } from 'node:path/posix';
import { systemPaths } from '../backups/data-mounts.ts';
import { asList, asMapping, asText, mapValues } from '../recipe/reader/values.ts';
import { type ComposeConfig, type ComposeService, replicasOf } from './compose-config.ts';
import { boundFolder, repositoryPath, unescapeDollars } from './mounts.ts';
import { digest } from './start.ts';

export interface Confinement {
  /** It has volumes and networks of its own in place of named or external ones, and of folders of the server. */
  isolated: boolean;
  /** It has no route out. */
  sealed: boolean;
  /** It keeps only the settings that are known to give no hold on the server, and publishes no port. */
  unprivileged?: true;
  /** It is a preview, which may not read the server's files either. Its services share this memory evenly. */
  memoryMegabytes?: number;
}

/** BuildKit keeps the cache mounts of builds apart by this argument. */
export const cacheArgument = 'BUILDKIT_CACHE_MOUNT_NS';

const safeSettings =
  words(`build cap_drop command configs container_name cpus depends_on dns dns_opt dns_search domainname entrypoint
  environment expose group_add healthcheck hostname image init links networks platform ports post_start pre_stop read_only
  restart secrets shm_size stdin_open stop_grace_period stop_signal sysctls tmpfs tty ulimits user volumes working_dir`);
const safeBuildSettings = words(
  'additional_contexts args context dockerfile dockerfile_inline secrets shm_size target',
);
/** Every container has these, unless it drops them. */
const usualCapability =
  /^(CAP_)?(AUDIT_WRITE|CHOWN|DAC_OVERRIDE|FOWNER|FSETID|KILL|MKNOD|NET_BIND_SERVICE|NET_RAW|SETFCAP|SETGID|SETPCAP|SETUID|SYS_CHROOT)$/i;
const timeZoneFile = /^\/(etc\/(localtime|timezone)|usr\/share\/zoneinfo(\/.*)?)$/;
/** A copy may need these, such as certificates, but must not change them for production. */
const systemFiles = /^\/(etc|usr|bin|sbin|lib|boot)(\/|$)/;

function words(text: string): Set<string> {
  return new Set(text.split(/\s+/));
}

const pick = <Value>(from: Record<string, Value>, keys: Set<string>) =>
  Object.fromEntries(Object.entries(from).filter(([key]) => keys.has(key)));

export const isUsualCapability = (name: unknown): boolean => usualCapability.test(asText(name));

/** A mode that stays inside the stack. */
export const isOwnMode = (mode: unknown): boolean => /^(service:.+|none|private|shareable)$/.test(asText(mode));

interface StackFolder {
  stack: string;
  releaseFolder: string;
}

export function confine(config: ComposeConfig, confinement: Confinement, place: StackFolder): ComposeConfig {
  const { isolated, sealed, unprivileged } = confinement;
  const ownVolumes: ComposeConfig['volumes'] = {};
  const names = new Set(Object.keys(config.services));

  function mountsOf({ volumes }: ComposeService): ComposeService['volumes'] {
    return volumes.flatMap((mount) => {
      const fate = mountFate(config, mount, confinement, place.releaseFolder);
      if (fate === 'dropped') return [];
      if (fate !== 'replaced') return [fate === 'kept' ? mount : { ...mount, read_only: true }];
      const key = `hallvi-folder-${digest(mount.source?.replace(/\/$/, '') ?? '')}`;
      ownVolumes[key] = {};
      return [{ type: 'volume', source: key, target: mount.target, ...(mount.read_only && { read_only: true }) }];
    });
  }

  const services = mapValues(config.services, (written): ComposeService => {
    const { profiles: _, ...service } = unprivileged
      ? withoutPrivileges(written, confinement, names.size, place)
      : written;
    const joined = Object.keys(service.networks).length > 0 ? service.networks : { default: null };
    // A fixed address belongs to a subnet that production has.
    const networks = mapValues(joined, (each) => (each?.aliases ? { aliases: each.aliases } : null));
    return {
      ...service,
      // Compose leaves out a service whose profile is off, but not that another could use it.
      depends_on: pick(service.depends_on, names),
      volumes: isolated ? mountsOf(service) : service.volumes,
      networks: service.network_mode ? {} : networks,
      ...(sealed && !service.network_mode && { dns: ['127.0.0.1'] }),
    };
  });

  const used = Object.values(services).flatMap(({ networks }) => Object.keys(networks));
  const networks = [...new Set(used)].map((key) => {
    const written = config.networks[key];
    // Docker cannot change a network, so a sealed one has another name.
    const name = `${place.stack}_${key}${sealed ? '-sealed' : ''}`;
    // Without an address of the server on the bridge, not even the server can be reached.
    const closed = { internal: true, driver_opts: { 'com.docker.network.bridge.inhibit_ipv4': 'true' } };
    return [key, { name, ...((sealed || written?.internal) && closed) }];
  });
  const volumes = mapValues({ ...config.volumes, ...ownVolumes }, (written, key) => {
    const isOwn =
      written.driver_opts?.type === 'tmpfs' || repositoryPath(boundFolder(config, key), place.releaseFolder);
    return { name: `${place.stack}_${key}`, ...(isOwn && { driver_opts: written.driver_opts }) };
  });
  return { ...config, services, networks: Object.fromEntries(networks), ...(isolated && { volumes }) };
}

/** What becomes of a mount in a stack that is isolated. */
export function mountFate(
  { services }: ComposeConfig,
  { type, source = '', read_only }: ComposeService['volumes'][number],
  { unprivileged, memoryMegabytes }: Confinement,
  releaseFolder: string,
): 'kept' | 'read-only' | 'replaced' | 'dropped' {
  if (type !== 'bind' || repositoryPath(source, releaseFolder)) return 'kept';
  const path = unescapeDollars(source);
  if (timeZoneFile.test(path)) return read_only || !unprivileged ? 'kept' : 'dropped';
  if (isSystemPath(path)) return unprivileged ? 'dropped' : systemFiles.test(path) ? 'read-only' : 'kept';
  // What one service writes and another only reads is production's data all the same.
  const isData = Object.values(services)
    .flatMap(({ volumes }) => volumes)
    .some((it) => it.type === 'bind' && !it.read_only && isInDataFolder(path, unescapeDollars(it.source ?? '')));
  if (isData) return 'replaced';
  return memoryMegabytes ? 'dropped' : 'kept';
}

const isSystemPath = (path: string) => systemPaths.test(path) && !path.startsWith('/var/log/');

/** A path below it that is named like a file is left alone, since a volume cannot stand in for one. */
function isInDataFolder(path: string, folder: string): boolean {
  const below = relative(folder, path);
  return !isSystemPath(folder) && !below.startsWith('..') && !below.includes('.');
}

function withoutPrivileges(
  service: ComposeService,
  { memoryMegabytes }: Confinement,
  services: number,
  { stack }: StackFolder,
): ComposeService {
  const build = asMapping(service.build);
  const args = memoryMegabytes ? { ...asMapping(build.args), [cacheArgument]: stack } : build.args;
  const modes = ['network_mode', 'pid', 'ipc'].filter((key) => isOwnMode(service[key]));
  const disposable = pick(asMapping(service.labels), words('hallvi.disposable'));
  return {
    ...(pick(service, new Set([...safeSettings, ...modes])) as ComposeService),
    ...(service.build !== undefined && { build: { ...pick(build, safeBuildSettings), args } }),
    ...(service.volumes_from && { volumes_from: service.volumes_from.filter((it) => !it.startsWith('container:')) }),
    cap_add: asList(service.cap_add).filter(isUsualCapability),
    security_opt: asList(service.security_opt).filter((option) => asText(option).startsWith('no-new-privileges')),
    labels: { ...disposable, 'hallvi.confined': 'yes' },
    deploy: { replicas: Math.min(replicasOf(service), 1), restart_policy: service.deploy?.restart_policy },
    ...(memoryMegabytes && limitsOf(service, Math.floor((memoryMegabytes * 2 ** 20) / services))),
  };
}

/** When the server is short of memory or processors, production comes first. */
function limitsOf(service: ComposeService, bytes: number): object {
  const own = Number(service.mem_limit ?? asMapping(asMapping(service.deploy?.resources).limits).memory) || bytes;
  const limit = String(Math.min(own, bytes));
  return { mem_limit: limit, memswap_limit: limit, oom_score_adj: 900, cpu_shares: 256 };
}

/** Compose refuses most lists if they are empty. An empty command or entrypoint takes away the image's. */
export function confinedFile(config: ComposeConfig): Record<string, string> {
  const isLeftOut = (key: string, value: unknown) =>
    Array.isArray(value) && value.length === 0 && !/^(command|entrypoint)$/.test(key);
  return { 'confined.json': JSON.stringify(config, (key, value) => (isLeftOut(key, value) ? undefined : value)) };
}
