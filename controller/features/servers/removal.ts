import { z } from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import type { Services } from '../../operator/command.ts';
import { ProviderRefusal } from '../../providers/api.ts';
import { markConnection, openConnection } from '../../providers/connections.ts';
import { changeHetzner } from '../../providers/hetzner/actions.ts';
import { getHetzner } from '../../providers/hetzner/client.ts';
import { addressOf, rentedServer } from '../../providers/hetzner/rental.ts';
import { listApplications } from '../../store/applications.ts';
import { clusterOf, deleteMember } from '../../store/clusters.ts';
import { deleteCosts } from '../../store/costs.ts';
import { deleteServer, listServers, type Server } from '../../store/servers.ts';
import type { Store } from '../../store/store.ts';
import { forgetSite, listLeftSites } from '../domains/left-sites.ts';
import { serverOf } from '../releases/running.ts';
import { serverItem } from './views.ts';

function refuseIfUsed(applications: { name: string }[]): void {
  if (applications.length > 0)
    throw new Refusal(
      409,
      `This is the server of ${applications.map(({ name }) => name).join(' and ')}. Move or remove that first.`,
    );
}

/** A cluster whose primary has no application left could not be changed by any, so it keeps no server. */
function refuseIfInCluster(store: Store, serverId: string): void {
  const [primary] = clusterOf(store, serverId);
  const user = primary && listApplications(store).find((each) => each.serverId === primary.id);
  if (user) throw new Refusal(409, `This server is in the cluster of ${user.name}. Send /cluster remove there first.`);
}

/** For a server that is gone, or is no longer Hallvi's business. Its costs stay listed until the owner stops counting them. */
export function forgetServer(store: Store, { id, host }: Server): void {
  refuseIfUsed(listApplications(store).filter(({ serverId }) => serverId === id));
  refuseIfInCluster(store, id);
  store.write(() => {
    const members = clusterOf(store, id);
    const isEnded = members[0]?.id === id || members.length <= 2;
    for (const member of members) if (isEnded || member.id === id) deleteMember(store, member.id);
    deleteServer(store, id);
    if (listServers(store).some((each) => serverOf(each.host) === serverOf(host))) return;
    for (const site of listLeftSites(store)) if (site.server === serverOf(host)) forgetSite(store, site);
  });
}

/** The owner confirms it by typing the server's address. */
export async function destroyServer(
  services: Services,
  server: Server,
  typed: string,
  signal: AbortSignal,
): Promise<void> {
  const { store } = services;
  const { host } = server;
  if (host.kind !== 'ssh' || !host.serverId)
    throw new Refusal(409, 'Hallvi did not rent this server. Delete it at its provider.');
  if (typed !== host.address) throw new Refusal(400, `Type the server’s address, ${host.address}, to confirm.`);
  refuseIfUsed(serverItem(store, server).applications);
  refuseIfInCluster(store, server.id);

  const api = openConnection(services, markConnection(store, 'hetzner'), signal);
  const path = `/servers/${host.serverId}`;
  const found = await getHetzner(api, path, z.object({ server: rentedServer })).catch((error) => {
    // Another project's token gets the same answer as a server that is gone, so this proves nothing.
    if (error instanceof ProviderRefusal && error.code === 'not_found')
      throw new Refusal(
        409,
        'The connected Hetzner project has no such server. If you deleted it there, forget it here and stop counting its cost.',
      );
    throw error;
  });
  if (addressOf(found.server) !== host.address)
    throw new Refusal(
      409,
      `At Hetzner, that server is ${found.server.name}, at ${addressOf(found.server)}. Nothing was deleted.`,
    );
  await changeHetzner(api, 'DELETE', path);
  store.write(() => {
    deleteCosts(store, path.slice(1));
    forgetServer(store, server);
  });
}
