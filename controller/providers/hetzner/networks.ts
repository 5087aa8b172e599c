/** Private networks. Hetzner's firewalls apply to public interfaces alone, so a network needs no rule in one. */
import { z } from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import type { Api } from '../api.ts';
import { changeHetzner } from './actions.ts';
import { getHetzner, listHetzner } from './client.ts';
import { createOrFind, findOrCreate } from './create-once.ts';
import { rentedServer } from './rental.ts';

const location = z.object({ name: z.string(), network_zone: z.string() });
export type Location = z.output<typeof location>;

const networkedServer = rentedServer.extend({
  location,
  server_type: z.object({ architecture: z.string() }),
  private_net: z.array(z.object({ network: z.int(), ip: z.ipv4() })),
});
export type NetworkedServer = z.output<typeof networkedServer>;

const network = z.object({
  id: z.int(),
  name: z.string(),
  ip_range: z.string(),
  labels: z.record(z.string(), z.string()),
});

export interface Network {
  /** Absent for one that is still to be created. */
  id?: number;
  name: string;
  range: string;
}

/** Its value is the id of the server that the cluster began with. */
const clusterLabel = 'hallvi-cluster';

export const listLocations = (api: Api): Promise<Location[]> => listHetzner(api, '/locations', location);

export async function readServer(api: Api, id: string | number): Promise<NetworkedServer> {
  return (await getHetzner(api, `/servers/${id}`, z.object({ server: networkedServer }))).server;
}

/** The one with this `id`, or without that the one that Hallvi made for the server's cluster. */
export async function findNetwork(api: Api, primary: NetworkedServer, id?: number): Promise<Network | undefined> {
  const found = (await listHetzner(api, '/networks', network)).find((each) =>
    id ? each.id === id : each.labels[clusterLabel] === String(primary.id),
  );
  return found && { id: found.id, name: found.name, range: found.ip_range };
}

/** Gives its id. Hetzner allows a name once, which rules out a second even while the first is not yet listed. */
export async function createNetwork(api: Api, primary: NetworkedServer, { name, range }: Network): Promise<number> {
  const body = {
    name,
    ip_range: range,
    subnets: [{ type: 'cloud', network_zone: primary.location.network_zone, ip_range: range }],
    labels: { 'managed-by': 'hallvi', [clusterLabel]: String(primary.id) },
  };
  return (await findOrCreate(api, 'network', { label_selector: `${clusterLabel}=${primary.id}` }, body)).id;
}

export const addressIn = (server: NetworkedServer, networkId: number): string | undefined =>
  server.private_net.find(({ network }) => network === networkId)?.ip;

/** Gives the server's address there. One that is attached already is left as it is. */
export async function attachServer(api: Api, server: NetworkedServer, networkId: number): Promise<string> {
  const readAddress = async () => addressIn(await readServer(api, server.id), networkId);
  const attach = async () => {
    const path = `/servers/${server.id}/actions/attach_to_network`;
    await changeHetzner(api, 'POST', path, { network: networkId });
    return readAddress();
  };
  const address = addressIn(server, networkId) ?? (await createOrFind(api, attach, readAddress));
  if (address) return address;
  throw new Refusal(409, `Hetzner attached ${server.name} to the network, and lists no address for it there.`);
}
