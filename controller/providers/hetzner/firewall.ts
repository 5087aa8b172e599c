/** The rules of a rented server's firewall that stand for one stack's public ports. Every other rule is left as it is. */
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import type { Api } from '../api.ts';
import { awaitActions, callHetzner, getHetzner, listHetzner } from './client.ts';
import { anywhere, rentedServer } from './rental.ts';

export interface OpenPort {
  port: number;
  protocol: 'tcp' | 'udp';
}

const firewall = z.object({
  id: z.int(),
  rules: z.array(
    z.looseObject({ description: z.string().nullish(), protocol: z.string(), port: z.string().nullish() }),
  ),
});

export async function setPublicPorts(api: Api, serverId: string, stack: string, ports: OpenPort[]): Promise<void> {
  const { server } = await getHetzner(api, `/servers/${serverId}`, z.object({ server: rentedServer }));
  // A server and its firewall are labelled with the application that rented them.
  const label_selector = `hallvi-application=${server.labels['hallvi-application']}`;
  const [found] = await listHetzner(api, '/firewalls', firewall, { label_selector });
  if (!found) throw new Refusal(409, `The firewall that Hallvi made for ${server.name} is gone.`);

  const description = `Hallvi: public port of ${stack}`;
  const wanted = ports.map(({ port, protocol }) => ({
    description,
    direction: 'in',
    protocol,
    port: String(port),
    source_ips: anywhere,
  }));
  const isOwn = (rule: { description?: string | null }) => rule.description === description;
  const keyOf = (rule: { protocol: string; port?: string | null }) => `${rule.port}/${rule.protocol}`;
  const own = found.rules.filter(isOwn);
  if (isDeepStrictEqual(new Set(own.map(keyOf)), new Set(wanted.map(keyOf)))) return;
  // The owner may have narrowed one of these rules to some addresses.
  const rules = [
    ...found.rules.filter((rule) => !isOwn(rule)),
    ...wanted.map((rule) => own.find((each) => keyOf(each) === keyOf(rule)) ?? rule),
  ];
  await awaitActions(api, await callHetzner(api, 'POST', `/firewalls/${found.id}/actions/set_rules`, { rules }));
}
