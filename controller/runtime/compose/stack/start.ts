/** All that is known of one deployment when its files are written. On the server they go in starts/ID. */
import { createHash } from 'node:crypto';
import type { Runtime, Scale } from '../../runtime.ts';
import type { Release } from '../release.ts';
import type { ComposeConfig } from './compose-config.ts';
import { type RepositoryMount, repositoryPath } from './mounts.ts';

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
  /** Published by this stack now. */
  ownPorts: Set<string>;
  envFile: string;
  /** The secrets and variables that are in `envFile`. */
  values: Record<string, string>;
  /** The application's first domain. */
  domain?: string;
  /** The database that it upgrades. */
  upgraded?: string;
  /** It is a preview or a rehearsal. */
  unprivileged?: boolean;
  /** Twins are made of its containers before those have started. */
  hasTwins?: boolean;
  /** The services that the owner has scaled, and what runs their replicas. */
  scaling?: { scale: Scale; runtime: Runtime };
}

/** How many replicas of a service the cluster runs. Undefined if Compose runs it. */
export function clusterReplicasOf({ scaling }: Start, service: string): number | undefined {
  const replicas = scaling?.scale[service] ?? 0;
  return replicas > 1 && !scaling?.runtime.composeStarts ? replicas : undefined;
}

export const releaseFolder = ({ folder, release }: Start): string => `${folder}/releases/${release.number}`;
export const digest = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);

/** A service's name on the proxy's network. The proxy is on every stack's, so no other stack may have that name. */
export const aliasOf = ({ id, stack, release }: Start, service: string): string =>
  service === release.recipe.service ? `web-${id}` : `endpoint-${digest(`${stack} ${service}`)}`;

/** The path in the repository, if the commit has nothing there. */
export function absentPath(start: Start, source: string | undefined): string | undefined {
  const path = repositoryPath(source, releaseFolder(start));
  return path && start.checksums.get(path) === 'absent' ? path : undefined;
}
