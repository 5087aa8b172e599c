/** Whether the web service's new container may run beside its old one. If not, it is replaced in place. */
import type { Arranged } from './arrangement.ts';
import { type ComposeService, carrierOf } from './compose-config.ts';
import { repositoryPath } from './mounts.ts';
import { releaseFolder, type Start } from './start.ts';

const settingsFile = /(\.(conf|cfg|cnf|ini|toml|ya?ml|env|xml|properties)|(config|settings)[^/]*\.\w+|Caddyfile)$/i;
export const isClockFile = (source = ''): boolean => /^\/etc\/(localtime|timezone)$/.test(source);

/** Ports are judged elsewhere. The job adds what only the server knows: the image's volumes, and files that change. */
export function cannotRunTwice(start: Start, { name, config }: Arranged): boolean {
  return Boolean(
    start.release.recipe.http === false ||
      config.volumes_from ||
      config.volumes.some((mount) => mayHoldData(start, mount)) ||
      Object.values(config.networks).some((network) => network?.ipv4_address) ||
      Object.values(start.config.services).some((other) => carrierOf(other) === name),
  );
}

/** A container that is made ahead is started by `docker start`, which copies no secret in and runs no Compose hook. */
export function canBeMadeAhead(start: Start, { name, config }: Arranged): boolean {
  return !(
    config.secrets.length > 0 ||
    config.configs.length > 0 ||
    config.post_start ||
    config.volumes_from ||
    config.network_mode ||
    Object.values(start.config.services).some((other) => carrierOf(other) === name)
  );
}

/** A committed settings file does not count even if it is writable, since people seldom write ":ro" after one. */
export function mayHoldData(
  start: Start,
  { type, source = '', read_only }: ComposeService['volumes'][number],
): boolean {
  if (type === 'tmpfs' || read_only) return false;
  if (type !== 'bind') return true;
  const path = repositoryPath(source, releaseFolder(start));
  if (!path) return !isClockFile(source);
  return !settingsFile.test(path) || start.checksums.get(path) === 'absent';
}
