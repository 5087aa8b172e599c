/**
 * What a stack may do to its server beyond running in its own containers. It is asked of Hallvi's reading for the
 * approval, and of Compose's reading on the server, where the release stops if the answer is longer.
 */

import { isAbsolute, normalize } from 'node:path/posix';
import { Refusal } from '../../../contract/refusal.ts';
import { isInside } from '../paths.ts';
import { asList, asMapping, asText } from '../recipe/reader/values.ts';
import type { ComposeConfig, ComposeService } from './compose-config.ts';
import { boundFolder, filesUsedBy, unescapeDollars } from './mounts.ts';

/** `access` is stored with a release and compared with later readings, so its words stay. They quote no variable. */
export interface HostAccess {
  service: string;
  /** Such as "is privileged". */
  access: string;
}

/** Where a reading of the Compose files has these two folders. */
export interface ServerFolders {
  home: string;
  releaseFolder: string;
}

const engineSockets = ['/run', '/var/run'].flatMap((folder) =>
  ['docker.sock', 'containerd/containerd.sock', 'podman/podman.sock'].map((name) => `${folder}/${name}`),
);
/** Whoever can write in one of these can run anything on the server. */
const systemFolders = ['/bin', '/boot', '/dev', '/etc', '/lib', '/proc', '/sbin', '/sys', '/usr', '/var/spool/cron'];
/** These hold keys or other applications' data, so reading is enough. */
const privatePaths = ['/etc/shadow', '/etc/ssh', '/root/.ssh', '/var/lib/docker/volumes', '~/.ssh', '~/.docker'];
/** Containers often mount these without `:ro`, only to know the time zone or to drop output. */
const harmlessPaths = /^\/(etc\/(localtime|timezone)|usr\/share\/zoneinfo(\/.*)?|dev\/(null|shm|u?random))$/;
const strongCapabilities = /^(ALL|BPF|DAC_READ_SEARCH|MAC_ADMIN|SYS_(ADMIN|BOOT|MODULE|PTRACE|RAWIO|TIME))$/;

export function hostAccessOf(config: ComposeConfig, place: ServerFolders): HostAccess[] {
  return Object.entries(config.services).flatMap(([service, settings]) => {
    const mounts = mountedPaths(config, settings).flatMap(({ path, writable }) => mountAccess(path, writable, place));
    return [...new Set([...settingsAccess(settings), ...mounts])].map((access) => ({ service, access }));
  });
}

export const controlsServer = ({ access }: HostAccess): boolean => /^(is privileged|controls Docker)$/.test(access);

export function refuseUnapprovedAccess(approved: HostAccess[] | undefined, found: HostAccess[]): void {
  const more = found.filter(
    (it) => !approved?.some(({ service, access }) => service === it.service && access === it.access),
  );
  // A release from before this check has no list, and can still be restarted and rolled back to.
  if (!approved || more.length === 0) return;
  throw new Refusal(
    409,
    `As Compose reads the files on the server, ${more.map(({ service, access }) => `${service} ${access}`).join(', and ')}. The approval did not say so. That comes of a variable that differs there or has changed, or of a file from outside the repository. Put the setting in a committed Compose file, or remove it, and send /deploy.`,
  );
}

function settingsAccess(service: ComposeService): string[] {
  const texts = (field: string) => asList(service[field]).map(asText);
  const build = asMapping(service.build);
  const hooks = [...asList(service.post_start), ...asList(service.pre_stop)];
  const joined = [service.network_mode, service.pid, service.ipc, ...texts('volumes_from')];
  return [
    (service.privileged || hooks.some((hook) => asMapping(hook).privileged)) && 'is privileged',
    (build.privileged || asList(build.entitlements).includes('security.insecure')) && 'is built with privileges',
    service.use_api_socket && 'controls Docker',
    service.provider && 'runs a program on the server itself',
    service.pid === 'host' && 'shares the server’s processes',
    service.ipc === 'host' && 'shares the server’s shared memory',
    service.userns_mode === 'host' && 'shares the server’s users',
    joined.some((mode) => asText(mode).startsWith('container:')) && 'joins a container outside the application',
    [...texts('devices'), ...texts('device_cgroup_rules')].length > 0 && 'uses the server’s devices',
    texts('security_opt').some((option) => /[:=](unconfined|disable)$/.test(option)) &&
      'runs without a security profile',
    ...texts('cap_add')
      .map((name) => name.toUpperCase().replace(/^CAP_/, ''))
      .map((name) => strongCapabilities.test(name) && `has the capability ${name}`),
  ].filter((access) => typeof access === 'string');
}

function mountedPaths(config: ComposeConfig, service: ComposeService): { path: string; writable: boolean }[] {
  return [
    ...service.volumes.map(({ type, source = '', read_only }) => ({
      path: type === 'bind' ? source : (boundFolder(config, source) ?? ''),
      writable: !read_only,
    })),
    ...filesUsedBy(config, service).map((used) => ({ path: used?.file ?? '', writable: false })),
  ].filter(({ path }) => isAbsolute(path));
}

function mountAccess(written: string, writable: boolean, { home, releaseFolder }: ServerFolders): string[] {
  const path = normalize(unescapeDollars(written)).replace(/(.)\/$/, '$1');
  const overlaps = (other: string) => isInside(path, other) || isInside(other, path);
  if (isInside(path, releaseFolder) || harmlessPaths.test(path)) return [];
  if (path === '/') return [`can ${writable ? 'change' : 'read'} all of the server’s files`, 'controls Docker'];
  // A socket takes commands even when it is mounted read-only.
  if (/\/(docker|podman)\.sock$/.test(path) || engineSockets.some(overlaps)) return ['controls Docker'];
  // Whose home it is differs between the two readings, so a path counts as one that might be.
  const inHome = (isInside(path, home) ? `~${path.slice(home.length)}` : path).replace(
    /^\/(root|(home|Users)(\/[^/]+)?)(?=\/|$)/,
    '~',
  );
  const isPrivate = (other: string) => overlaps(other) || isInside(inHome, other) || isInside(other, inHome);
  // `../data` leads beside the releases, which is the application's own folder.
  const isOwn = isInside(path, normalize(`${releaseFolder}/../..`));
  return [
    ...(privatePaths.some(isPrivate) || (!isOwn && isPrivate('~/.hallvi'))
      ? ['can read the server’s keys or other applications’ data']
      : []),
    ...systemFolders
      .filter((folder) => writable && !isInside(path, home) && overlaps(folder))
      .map((folder) => `can write to the server’s ${folder}`),
  ];
}
