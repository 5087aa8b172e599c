/** Where the files that containers mount from the repository live on the server. */
import { isInside } from '../paths.ts';
import type { ComposeConfig, ComposeService } from './compose-config.ts';

/** A mount of something in the repository. `path` is relative to its top, which is `.`. */
export interface RepositoryMount {
  service: string;
  path: string;
  writable: boolean;
}

export const escapeDollars = (text: string): string => text.replaceAll('$', '$$$$');
export const unescapeDollars = (text: string): string => text.replaceAll('$$', '$$');

/** The path in the repository that a source in Compose's answer stands for, if it is in it at all. */
export function repositoryPath(source: string | undefined, releaseFolder: string): string | undefined {
  const path = unescapeDollars(source ?? '');
  if (path === releaseFolder) return '.';
  return path.startsWith(`${releaseFolder}/`) ? path.slice(releaseFolder.length + 1).replace(/\/+$/, '') : undefined;
}

export function filesUsedBy(config: ComposeConfig, service: ComposeService) {
  return (['configs', 'secrets'] as const).flatMap((kind) => service[kind].map(({ source }) => config[kind][source]));
}

/** The folder behind a named volume that is a bind mount by another spelling. */
export function boundFolder(config: ComposeConfig, volume: string): string | undefined {
  const { o = '', device } = config.volumes[volume]?.driver_opts ?? {};
  return /(^|,)r?bind(,|$)/.test(o) ? device : undefined;
}

export function repositoryMounts(config: ComposeConfig, releaseFolder: string): RepositoryMount[] {
  return Object.entries(config.services).flatMap(([name, service]) =>
    [
      ...service.volumes.flatMap(({ type, source, read_only }) =>
        type === 'bind'
          ? [{ source, writable: !read_only }]
          : // Docker keeps a volume's folder for good, so even one that is only read cannot be a release's.
            [{ source: boundFolder(config, source ?? ''), writable: true }],
      ),
      ...filesUsedBy(config, service).map((used) => ({ source: used?.file, writable: false })),
    ].flatMap(({ source, writable }) => {
      const path = repositoryPath(source, releaseFolder);
      return path ? [{ service: name, path, writable }] : [];
    }),
  );
}

/**
 * The paths that must outlive a release's folder. That is all of them, except committed files that only the web service
 * reads: it is replaced at every release, so it can have its own copy and run beside the old one.
 */
export function sharedPaths(mounts: RepositoryMount[], web: string, checksums: Map<string, string>): Set<string> {
  const lasting = mounts.filter(
    ({ service, path, writable }) => service !== web || writable || checksums.get(path) === 'absent',
  );
  const overlaps = (path: string) => lasting.some((other) => isInside(path, other.path) || isInside(other.path, path));
  return new Set(mounts.map(({ path }) => path).filter(overlaps));
}
