/** What a raw request would cost, destroy or expose, from its method and path. */
import { z } from 'zod';
import type { Cost } from '../../contract/connections.ts';
import type { Risk } from '../../contract/owner.ts';
import { messageOf, Refusal } from '../../contract/refusal.ts';
import type { Api } from '../api.ts';
import { getHetzner } from './client.ts';
import { monthly, type PriceList, priceOf, serverMonthly } from './prices.ts';

export interface RawRequest {
  method: string;
  /** As `plainPath` gives it. */
  path: string;
  query: string;
  body?: Record<string, unknown>;
}

/** One spelling for each route, so that the rules below judge exactly what is sent. */
export function plainPath(typed: string): Pick<RawRequest, 'path' | 'query'> {
  const [, written = '', query = ''] = /^([^?]*)(?:\?(.*))?$/s.exec(typed.trim()) ?? [];
  const parts = written.replaceAll('%40', '@').replace(/%2a/gi, '*').toLowerCase().split('/').filter(Boolean);
  if (parts[0] === 'v1') parts.shift();
  if (parts.length === 0 || !parts.every((part) => /^[\w@*-][\w@*.-]*$/.test(part)))
    throw new Refusal(
      400,
      `"${typed}" is not a path in Hetzner's API. Give one such as /servers/42, with no host and no escapes.`,
    );
  // A record's type is the one part of any path that is written in capitals.
  if (parts[2] === 'rrsets' && parts[4]) parts[4] = parts[4].toUpperCase();
  return { path: `/${parts.join('/')}`, query: query && `?${new URLSearchParams(query)}` };
}

type Body = Record<string, unknown>;
type Sum = (list: PriceList, body: Body) => number | Promise<number>;

const server = z.object({
  server_type: z.object({ name: z.string() }),
  location: z.object({ name: z.string() }),
  public_net: z.object({ ipv4: z.unknown() }),
  backup_window: z.string().nullish(),
});

const perGb: Sum = (list, { size }) => Number(size) * (list.volume?.price_per_gb_month ?? Number.NaN);

const backupsMonthly = (list: PriceList, type: unknown, location: string) =>
  ((list.server_backup?.percentage ?? Number.NaN) / 100) * serverMonthly(list, type, location, false);

const purchases: Record<string, Sum> = {
  servers(list, body) {
    const net = body.public_net as Body | undefined;
    return serverMonthly(list, body.server_type, body.location, net?.enable_ipv4 !== false && !net?.ipv4);
  },
  volumes: perGb,
  primary_ips: (list, body) => (body.type === 'ipv6' ? 0 : monthly(list.primary_ips, body.type, body.location)),
  floating_ips: (list, body) => monthly(list.floating_ips, body.type, body.home_location),
  load_balancers: (list, body) => monthly(list.load_balancer_types, body.load_balancer_type, body.location),
};

const freeKinds = ['ssh_keys', 'firewalls', 'networks', 'placement_groups', 'certificates', 'zones'];

const freeAction =
  /^(?:power(?:on|off)|reboot|reset|shutdown|rebuild|(?:un)?assign|(?:at|de)tach\w*|(?:add|remove|update|delete|reset|request|disable)_\w+|enable_(?:rescue|public_interface)|change_(?:protection|dns_ptr|alias_ips|algorithm))$/;

/** Undefined for a request that costs nothing. A POST that Hallvi does not know has an unknown price, not none. */
export async function costOf(api: Api, { method, path, body = {} }: RawRequest): Promise<Cost | undefined> {
  const [, kind = '', id, , action = ''] = path.split('/');
  if (method !== 'POST' || freeKinds.includes(kind) || freeAction.test(action)) return undefined;
  const existing = `${kind}/${id}`;
  const readServer = async () => (await getHetzner(api, `/${existing}`, z.object({ server }))).server;
  const cost = async (resource: string, description: string, sum?: Sum) => ({
    resource,
    description,
    price: sum ? await priceOf(api, (list) => sum(list, body)) : null,
  });

  switch (id ? `${kind} ${action}` : 'new') {
    case 'new':
      return cost(
        '',
        `${kind.replace(/s$/, '').replaceAll('_', ' ')} ${body.name ?? ''}`.trim(),
        Object.hasOwn(purchases, kind) ? purchases[kind] : undefined,
      );
    case 'volumes resize':
      return cost(existing, `volume ${id}`, perGb);
    case 'load_balancers change_type':
      return cost(existing, `load balancer ${id}`, purchases.load_balancers);
    case 'servers change_type':
      return cost(existing, `server ${id}`, async (list) => {
        const { location, public_net, backup_window } = await readServer();
        const backups = backup_window ? backupsMonthly(list, body.server_type, location.name) : 0;
        return backups + serverMonthly(list, body.server_type, location.name, Boolean(public_net.ipv4));
      });
    case 'servers enable_backup':
      return cost(`${existing}/backups`, `backups of server ${id}`, async (list) => {
        const { server_type, location } = await readServer();
        return backupsMonthly(list, server_type.name, location.name);
      });
    default:
      return cost('', `${action || 'change'} of ${existing}`);
  }
}

/** The resource that a request stops paying for, if it succeeds. */
export function endedResource({ method, path }: RawRequest): string | undefined {
  if (method === 'DELETE') return path.slice(1);
  return method === 'POST'
    ? /^\/(servers\/\d+)\/actions\/disable_backup$/.exec(path)?.[1]?.concat('/backups')
    : undefined;
}

const notes: [route: RegExp, Risk][] = [
  [/^DELETE /, { kind: 'destroys-data', text: 'Deletes this at Hetzner, with any data on it. That cannot be undone.' }],
  [/\/rebuild$/, { kind: 'destroys-data', text: 'Erases the server’s disk.' }],
  [/\/disable_backup$/, { kind: 'destroys-data', text: 'Deletes the server’s backups at Hetzner.' }],
  [/\/rollback_snapshot$/, { kind: 'destroys-data', text: 'Discards everything written since the snapshot.' }],
  [/\/import_zonefile$/, { kind: 'destroys-data', text: 'Replaces every record in the zone.' }],
  [/\/(?:set|remove)_records$/, { kind: 'destroys-data', text: 'Replaces or removes DNS records.' }],
  [
    /\/(?:poweroff|shutdown|reboot|reset|change_type|unassign|detach\w*)$/,
    { kind: 'disrupts', text: 'Stops or cuts off something that may be serving visitors.' },
  ],
  [
    /\/(?:set_rules|remove_from_resources)$/,
    { kind: 'opens-port', text: 'Changes a firewall, which may open a port to the internet.' },
  ],
];

export function risksOf({ method, path }: RawRequest): Risk[] {
  return method === 'GET' ? [] : notes.filter(([route]) => route.test(`${method} ${path}`)).map(([, risk]) => risk);
}

/** What the record set that a request would change holds now. */
export async function oldRecords(api: Api, { method, path }: RawRequest): Promise<string | undefined> {
  const set = /^\/zones\/[^/]+\/rrsets\/[^/]+\/[^/]+/.exec(path)?.[0];
  if (!set || method === 'GET') return undefined;
  return getHetzner(
    api,
    set,
    z.object({ rrset: z.object({ records: z.array(z.object({ value: z.string() })) }) }),
  ).then(
    ({ rrset }) => rrset.records.map(({ value }) => value).join(', '),
    (error) => `Not read. ${messageOf(error)}`,
  );
}
