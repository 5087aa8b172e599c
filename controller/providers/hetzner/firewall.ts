/** The rules of a rented server's firewall that stand for one stack's public ports. Every other rule is left as it is. */
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import type { Api } from '../api.ts';
import { changeHetzner } from './actions.ts';
import { getHetzner, listHetzner } from './client.ts';
import { anywhere, labelOf, rentedServer } from './rental.ts';

export interface OpenPort {
  port: number;
  protocol: string;
}

const rule = z.looseObject({
  description: z.string().nullish(),
  direction: z.string(),
  protocol: z.string(),
  port: z.string().nullish(),
});
const resource = z.object({ server: z.object({ id: z.int() }).nullish() });
const firewall = z.object({
  id: z.int(),
  rules: z.array(rule),
  applied_to: z.array(resource.extend({ applied_to_resources: z.array(resource).nullish() })),
});

async function firewallOf(api: Api, serverId: string): Promise<z.output<typeof firewall> & { attached: boolean }> {
  const { server } = await getHetzner(api, `/servers/${serverId}`, z.object({ server: rentedServer }));
  const label_selector = labelOf(server).join('=');
  const [found] = await listHetzner(api, '/firewalls', firewall, { label_selector });
  if (!found) throw new Refusal(409, `The firewall that Hallvi made for ${server.name} is gone.`);
  const resources = found.applied_to.flatMap((each) => [each, ...(each.applied_to_resources ?? [])]);
  return { ...found, attached: resources.some((each) => each.server?.id === server.id) };
}

/** Whichever addresses it is for. A rule's port may be a range. */
function letsIn({ direction, protocol, port }: z.output<typeof rule>, wanted: OpenPort): boolean {
  const [first, last = first] = port === 'any' ? [1, 65_535] : (port?.split('-').map(Number) ?? []);
  return (
    direction === 'in' &&
    protocol === wanted.protocol &&
    wanted.port >= (first ?? Infinity) &&
    wanted.port <= (last ?? 0)
  );
}

/** The numbers of those `ports` that the firewall lets nobody reach, by any protocol that is listed for them. */
export async function blockedPorts(api: Api, serverId: string, ports: OpenPort[]): Promise<number[]> {
  const { rules, attached } = await firewallOf(api, serverId);
  const reached = ports.filter((wanted) => !attached || rules.some((each) => letsIn(each, wanted)));
  return [...new Set(ports.map(({ port }) => port))].filter((port) => !reached.some((each) => each.port === port));
}

/** Says whether the firewall is attached to the server, without which its rules do nothing. */
export async function setPublicPorts(api: Api, serverId: string, stack: string, ports: OpenPort[]): Promise<boolean> {
  const found = await firewallOf(api, serverId);
  const description = `Hallvi: public port of ${stack}`;
  // The owner's own rule for a port may let in only some addresses, and one beside it would let in all.
  const owners = found.rules.filter((each) => !each.description?.startsWith('Hallvi: public port of '));
  const lacking = ports.filter((wanted) => !owners.some((each) => letsIn(each, wanted)));
  const wanted = lacking.map(({ port, protocol }) => ({
    description,
    direction: 'in',
    protocol,
    port: String(port),
    source_ips: anywhere,
  }));
  const isOwn = (rule: { description?: string | null }) => rule.description === description;
  const keyOf = (rule: { protocol: string; port?: string | null }) => `${rule.port}/${rule.protocol}`;
  const own = found.rules.filter(isOwn);
  if (isDeepStrictEqual(new Set(own.map(keyOf)), new Set(wanted.map(keyOf)))) return found.attached;
  // The owner may have narrowed one of these rules to some addresses.
  const rules = [
    ...found.rules.filter((rule) => !isOwn(rule)),
    ...wanted.map((rule) => own.find((each) => keyOf(each) === keyOf(rule)) ?? rule),
  ];
  await changeHetzner(api, 'POST', `/firewalls/${found.id}/actions/set_rules`, { rules });
  return found.attached;
}
