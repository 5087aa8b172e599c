/** What a deployment's job needs to know about where each service keeps its files. */
import { join } from 'node:path/posix';
import type { Arranged } from './arrangement.ts';
import type { ComposeConfig, ComposeService } from './compose-config.ts';
import { boundFolder, unescapeDollars } from './mounts.ts';

const cleanPath = (path: string) => join(path).replace(/(?<=.)\/+$/, '');

/** A line for each place where a service of the application's own has a mount: the service, `unnamed` or `taken`, and the path. */
export function mountPoints(services: Arranged[]): string[] {
  return services.flatMap(({ name, config, ownImage }) => {
    if (!ownImage) return [];
    const points = [
      ...config.volumes.map(({ type, source, target, read_only }) => ({
        unnamed: type === 'volume' && !source && !read_only,
        target,
      })),
      ...config.tmpfs.map((entry) => ({ unnamed: false, target: entry.replace(/:.*/, '') })),
    ];
    return points.map(
      ({ unnamed, target }) =>
        `${name} ${unnamed ? 'unnamed' : 'taken'} ${unescapeDollars(target).replace(/(?<=.)\/+$/, '')}`,
    );
  });
}

/**
 * The records that remote/release/compare-mounts.awk describes, as far as the Compose file gives them.
 * `inShared` says where a path of the repository is kept, if it outlives the release.
 */
export function layoutRecords(
  config: ComposeConfig,
  services: Arranged[],
  inShared: (source: string) => string | undefined,
): string[] {
  const folder = (source: string) => cleanPath(inShared(source) ?? source);
  function sourceOf({ type, source, volume }: ComposeService['volumes'][number]): string {
    if (!source) return '-';
    return type === 'bind'
      ? folder(source)
      : cleanPath(join(config.volumes[source]?.name ?? source, volume?.subpath ?? ''));
  }

  const ofServices = services.flatMap(
    ({ name, ownImage, config: { image, volumes, tmpfs, volumes_from, environment } }) => [
      ['service', name, ownImage ?? image],
      ...(volumes_from ?? []).map((lender) => ['borrows', name, /^container:([^:]+)(:rw)?$/.exec(lender)?.[1] ?? '-']),
      ...volumes.map((mount) => {
        const mode = mount.type === 'tmpfs' ? 'tmpfs' : mount.read_only ? 'ro' : 'rw';
        return ['mount', name, cleanPath(mount.target), sourceOf(mount), mode];
      }),
      ...tmpfs.map((entry) => ['mount', name, cleanPath(entry.replace(/:.*/, '')), '-', 'tmpfs']),
      ...(environment.PGDATA ? [['pgdata', name, cleanPath(String(environment.PGDATA))]] : []),
    ],
  );
  const devices = Object.entries(config.volumes).flatMap(([key, { name = key }]) => {
    const device = boundFolder(config, key);
    return device ? [['device', name, folder(device)]] : [];
  });
  return [...ofServices, ...devices].map((fields) => unescapeDollars(fields.join('\t')));
}
