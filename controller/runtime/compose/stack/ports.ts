/** Which ports of a service the proxy visits, and which the server publishes. */
import type { Arranged } from './arrangement.ts';
import type { ComposeService } from './compose-config.ts';
import { clusterReplicasOf, type Start } from './start.ts';

type Port = ComposeService['ports'][number];

/** The proxy needs these on every address, loopback included, once any application is published. */
const proxyPorts = ['80', '443'];

/** Undefined leaves it to the image. */
export function webPort({ release: { recipe }, config }: Start): number | undefined {
  if (recipe.http === false) return undefined;
  const published = config.services[recipe.service]?.ports ?? [];
  return recipe.port ?? (published.length === 1 ? published[0]?.target : undefined);
}

export function isEndpoint({ release: { recipe } }: Start, { name, role }: Arranged): boolean {
  return role === 'web' ? recipe.http !== false : (recipe.endpoints ?? []).some(({ service }) => service === name);
}

/**
 * Two containers cannot hold one number. So for a service that `runsSeveral` at a time, Docker chooses the numbers,
 * unless the owner depends on one: it is public, written with an address, or the running release has it.
 */
export function publishedPorts(start: Start, { name, role, config }: Arranged, runsSeveral: boolean): Port[] {
  const { release, takenPorts, ownPorts, unprivileged } = start;
  if (unprivileged || clusterReplicasOf(start, name)) return [];
  const { publicPorts = [], endpoints = [] } = release.recipe;
  const visited = [role === 'web' && webPort(start), ...endpoints.map(({ service, port }) => service === name && port)];
  return config.ports.flatMap(({ published = '', ...port }): Port[] => {
    if (publicPorts.includes(Number(published))) return [{ ...port, published }];
    if (visited.includes(port.target) && port.protocol === 'tcp') return [];
    const isFree = published && !takenPorts.has(published) && !proxyPorts.includes(published);
    const isWanted = !runsSeveral || port.host_ip === '127.0.0.1' || ownPorts.has(published);
    return [{ ...port, host_ip: '127.0.0.1', ...(isFree && isWanted && { published }) }];
  });
}
