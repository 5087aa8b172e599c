/** What remote/release/volumes.sh needs to know about where each service keeps its files. */
import type { Arranged } from './arrangement.ts';
import { unescapeDollars } from './mounts.ts';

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
