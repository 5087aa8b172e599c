/** Refuses the settings that confinement would drop, since the stack would then not work as the owner expects. */

import { isAbsolute, resolve } from 'node:path/posix';
import { Refusal } from '../../../contract/refusal.ts';
import { asList, asMapping, asPairs, asText } from '../recipe/reader/values.ts';
import type { ComposeConfig, ComposeService } from './compose-config.ts';
import { type Confinement, isOwnMode, isUsualCapability } from './confine.ts';
import type { ServerFolders } from './host-access.ts';
import { hostAccessOf } from './host-access.ts';
import { filesUsedBy, repositoryPath } from './mounts.ts';

/** Called on Hallvi's reading of the files before the approval, and again on Compose's reading from the server. */
export function refusePrivileges(
  config: ComposeConfig,
  { sealed, unprivileged, memoryMegabytes }: Confinement,
  place: ServerFolders,
): void {
  if (memoryMegabytes) {
    const access = hostAccessOf(config, place);
    const found = Object.entries(config.services).flatMap(([name, service]) => {
      // A mount of another folder is replaced, and so gives no access.
      const asked = access.filter((it) => it.service === name && !/^can (read|write)/.test(it.access));
      return [...new Set([...asked.map((it) => it.access), ...furtherAccess(config, service, place)])].map(
        (it) => `${name} ${it}`,
      );
    });
    if (found.length > 0)
      throw new Refusal(
        409,
        `A preview gets no privileges and none of the server’s files, but ${found.join(', and ')}. Take that out on the branch, or try it in an environment of its own.`,
      );
  }
  const [outside] =
    Object.entries(config.services).find(([, it]) => it.network_mode && !isOwnMode(it.network_mode)) ?? [];
  if (outside && sealed && !unprivileged)
    throw new Refusal(
      409,
      `${outside} sets network_mode, which gives it a route out, and this environment has production’s data. Remove that line, or allow a route out on the project’s screen.`,
    );
}

function furtherAccess(config: ComposeConfig, service: ComposeService, { releaseFolder }: ServerFolders): string[] {
  const outside = serverPathsOf(config, service).filter((path) => !repositoryPath(path, releaseFolder));
  const reserved = asMapping(asMapping(service.deploy?.resources).reservations);
  return [
    service.network_mode &&
      !isOwnMode(service.network_mode) &&
      !service.network_mode.startsWith('container:') &&
      'uses a network of the server’s',
    (service.gpus || asList(reserved.devices).length > 0) && 'uses the server’s devices',
    asMapping(service.build).network === 'host' && 'is built on the server’s own network',
    ...asList(service.cap_add).map(
      (name) => !isUsualCapability(name) && `has the capability ${asText(name).toUpperCase().replace(/^CAP_/, '')}`,
    ),
    outside.length > 0 && 'reads a file outside the repository',
  ].filter((access) => typeof access === 'string');
}

/** The files that Compose or the builder reads for a service. Mounts are not among them. */
export function serverPathsOf(config: ComposeConfig, service: ComposeService): string[] {
  const { context, dockerfile, additional_contexts, secrets } = asMapping(service.build);
  const buildSecrets = asList(secrets).map((it) => config.secrets[asText(asMapping(it).source ?? it)]);
  const from = asText(context);
  return [
    from,
    isAbsolute(from) && dockerfile ? resolve(from, asText(dockerfile)) : '',
    ...asPairs(additional_contexts).map(([, path]) => asText(path).replace(/^oci-layout:\/\//, '')),
    ...asList(service.env_file).map((file) => asText(asMapping(file).path)),
    ...[...filesUsedBy(config, service), ...buildSecrets].map((used) => used?.file ?? ''),
  ].filter(isAbsolute);
}
