/** The requests that rent one server. Each can be made again without making a second of anything. */
import { z } from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { md5FingerprintOf } from '../../hosts/ssh/key-pairs.ts';
import type { Application } from '../../store/applications.ts';
import { type Api, readAnswer } from '../api.ts';
import { awaitActions, changeHetzner } from './actions.ts';
import { callHetzner, listHetzner } from './client.ts';
import { createOrFind, findOrCreate } from './create-once.ts';
import { buy, confirm, type Purchase } from './purchase.ts';

export interface Order {
  name: string;
  serverType: string;
  location: string;
  image: string;
}

export const rentedServer = z.object({
  id: z.int(),
  name: z.string(),
  labels: z.record(z.string(), z.string()),
  public_net: z.object({ ipv4: z.object({ ip: z.ipv4() }).nullable(), ipv6: z.object({ ip: z.string() }).nullable() }),
});
export type RentedServer = z.output<typeof rentedServer>;

/** An application always gives the same name, and Hetzner allows a name once. That is what rules out a second server. */
export function serverName({ id, name }: Pick<Application, 'id' | 'name'>): string {
  const words = name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ['hallvi'];
  return `${words.join('-').slice(0, 40).replace(/-$/, '')}-${id.slice(0, 8)}`;
}

/** What a server and its firewall are found by, also after a renaming: the application's id, or that of a cluster's rental. */
export type RentalLabel = [name: 'hallvi-application' | 'hallvi-cluster-rental', id: string];

export const labelOf = ({ labels }: RentedServer): RentalLabel => {
  const name = labels['hallvi-cluster-rental'] ? 'hallvi-cluster-rental' : 'hallvi-application';
  return [name, labels[name] ?? ''];
};

export async function findServer(api: Api, [name, id]: RentalLabel): Promise<RentedServer | undefined> {
  const servers = await listHetzner(api, '/servers', rentedServer, { label_selector: `${name}=${id}` });
  return servers.find(({ labels }) => labels[name] === id);
}

export function addressOf({ name, public_net: { ipv4, ipv6 } }: RentedServer): string {
  // Hetzner gives a server's IPv6 network. The server is its first address.
  const address = ipv4?.ip ?? ipv6?.ip.replace(/\/64$/, '1');
  if (!address) throw new Refusal(409, `The server ${name} has no public address. Give it a Primary IP at Hetzner.`);
  return address;
}

export const anywhere = ['0.0.0.0/0', '::/0'];
const firewallRules = [
  ...['22', '80', '443'].map((port) => ({ direction: 'in', protocol: 'tcp', port, source_ips: anywhere })),
  // IPv6 and the discovery of packet sizes depend on it.
  { direction: 'in', protocol: 'icmp', source_ips: anywhere },
];

export async function createServer(
  api: Api,
  { name, serverType, location, image }: Order,
  {
    label,
    publicKey,
    userData,
    purchase,
  }: { label: RentalLabel; publicKey: string; userData: string; purchase: Purchase },
): Promise<RentedServer> {
  const labels = { 'managed-by': 'hallvi', [label[0]]: label[1] };
  // Hetzner allows a key once, under whatever name.
  const fingerprint = md5FingerprintOf(publicKey);
  const key = await findOrCreate(
    api,
    'ssh_key',
    { fingerprint },
    {
      name: `hallvi-${fingerprint.replaceAll(':', '').slice(0, 8)}`,
      public_key: publicKey,
      labels: { 'managed-by': 'hallvi' },
    },
  );
  const firewall = await findOrCreate(api, 'firewall', { name }, { name, labels, rules: firewallRules });
  // One left by an earlier server may have been edited since, and the approval named these rules.
  if (firewall.existed)
    await changeHetzner(api, 'POST', `/firewalls/${firewall.id}/actions/set_rules`, { rules: firewallRules });

  const body = {
    name,
    server_type: serverType,
    location,
    image,
    ssh_keys: [key.name],
    firewalls: [{ firewall: firewall.id }],
    user_data: userData,
    labels,
  };
  const answer = await createOrFind(
    api,
    () => buy(purchase, () => callHetzner(api, 'POST', '/servers', body)),
    async () => {
      const found = await findServer(api, label);
      if (found) confirm(purchase, `servers/${found.id}`);
      return found && { server: found };
    },
  );
  await awaitActions(api, answer);
  return readAnswer(api, z.object({ server: rentedServer }), answer).server;
}
