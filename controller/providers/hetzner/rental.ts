/** The requests that rent one server. Each can be made again without making a second of anything. */
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { md5FingerprintOf } from '../../hosts/ssh/key-pairs.ts';
import type { Application } from '../../store/applications.ts';
import { type Api, LostReply, ProviderRefusal, readAnswer } from '../api.ts';
import { awaitActions, callHetzner, listHetzner } from './client.ts';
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
export function serverName({ id, name }: Application): string {
  const words = name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ['hallvi'];
  return `${words.join('-').slice(0, 40).replace(/-$/, '')}-${id.slice(0, 8)}`;
}

const labelsFor = (applicationId: string) => ({ 'managed-by': 'hallvi', 'hallvi-application': applicationId });

/** By label, which still finds it after the application or the server is renamed. */
export async function findServer(api: Api, applicationId: string): Promise<RentedServer | undefined> {
  const servers = await listHetzner(api, '/servers', rentedServer, {
    label_selector: `hallvi-application=${applicationId}`,
  });
  return servers.find(({ labels }) => labels['hallvi-application'] === applicationId);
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
  { publicKey, userData, purchase }: { publicKey: string; userData: string; purchase: Purchase },
): Promise<RentedServer> {
  const labels = labelsFor(purchase.applicationId);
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
    await awaitActions(
      api,
      await callHetzner(api, 'POST', `/firewalls/${firewall.id}/actions/set_rules`, { rules: firewallRules }),
    );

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
  const answer = await orFind(
    api,
    () => buy(purchase, () => callHetzner(api, 'POST', '/servers', body)),
    async () => {
      const found = await findServer(api, purchase.applicationId);
      if (found) confirm(purchase, `servers/${found.id}`);
      return found && { server: found };
    },
  );
  await awaitActions(api, answer);
  return readAnswer(api, z.object({ server: rentedServer }), answer).server;
}

const named = z.object({ id: z.int(), name: z.string() });

async function findOrCreate(api: Api, kind: string, query: Record<string, string>, body: object) {
  const find = async () => (await listHetzner(api, `/${kind}s`, named, query))[0];
  const found = await find();
  if (found) return { ...found, existed: true };
  const create = async () => readAnswer(api, named, Object(await callHetzner(api, 'POST', `/${kind}s`, body))[kind]);
  return { ...(await orFind(api, create, find)), existed: false };
}

/** When the reply to `create` is lost, or the thing is there already, looks for it. It is never asked for again. */
async function orFind<Thing>(
  api: Api,
  create: () => Promise<Thing>,
  find: () => Promise<Thing | undefined>,
): Promise<Thing> {
  try {
    return await create();
  } catch (error) {
    const taken = error instanceof ProviderRefusal && error.code === 'uniqueness_error';
    for (const pauseMs of error instanceof LostReply || taken ? [0, 500, 1_500] : []) {
      const found = await sleep(pauseMs, undefined, { signal: api.signal })
        .then(find)
        .catch(() => undefined);
      if (found) return found;
    }
    throw error;
  }
}
