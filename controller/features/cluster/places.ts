/** Which servers may run an application's containers, and how many replicas it has. */
import { Refusal } from '../../contract/refusal.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import type { Place, Scale } from '../../runtime/runtime.ts';
import type { Application } from '../../store/applications.ts';
import { clusterOf, type Member } from '../../store/clusters.ts';
import { listServers, type Server } from '../../store/servers.ts';
import type { Store } from '../../store/store.ts';

export const nameOf = ({ name, host }: Server): string => name ?? hostLabel(host);

/** Its own server comes first. Empty unless that is a cluster's primary. A preview stays on its one server. */
export function membersOf(store: Store, { serverId, parentId }: Application): Member[] {
  const members = parentId ? [] : clusterOf(store, serverId);
  return members[0]?.id === serverId ? members : [];
}

/** Its own server comes first. Nothing, if it has only that. */
export function placesOf(store: Store, application: Application): Place[] | undefined {
  const members = membersOf(store, application);
  return members.length > 1 ? members.map((it) => ({ host: it.host, name: nameOf(it), node: it.node })) : undefined;
}

/** That of its last deployment to go live, so one that fails changes nothing. */
export function scaleOf(store: Store, applicationId: string): Scale {
  const row = store.get<{ scale: string }>(
    `SELECT scale FROM deployments WHERE applicationId = ? AND result = 'live' AND scale IS NOT NULL
     ORDER BY seq DESC LIMIT 1`,
    applicationId,
  );
  return row ? JSON.parse(row.scale) : {};
}

export const hasReplicas = (scale: Scale = {}): boolean => Object.values(scale).some((count) => count > 1);

/** The servers beside its own that may have its replicas now. */
export function otherPlacesInUse(store: Store, application: Application): Place[] {
  return (hasReplicas(scaleOf(store, application.id)) && placesOf(store, application)?.slice(1)) || [];
}

/** By its name, its address, or as Hallvi shows it. */
export function findServer(store: Store, wanted: string): Server {
  const servers = listServers(store);
  const is = (text: string | null | undefined) => text?.toLowerCase() === wanted.toLowerCase();
  const named = servers.filter(({ id, name }) => is(name) || is(id));
  const [server, another] =
    named.length > 0
      ? named
      : servers.filter(({ host }) => is(hostLabel(host)) || (host.kind === 'ssh' && is(host.address)));
  if (server && !another) return server;
  throw new Refusal(
    server ? 409 : 404,
    `${server ? 'Several stored servers are' : 'No stored server is'} called "${wanted}". Hallvi knows ${servers.map(nameOf).join(', ') || 'none'}. Add one on the Servers screen.`,
  );
}
