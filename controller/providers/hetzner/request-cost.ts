/** What a raw request would cost, or stop costing. */
import { z } from 'zod';
import type { Cost } from '../../contract/connections.ts';
import type { Api } from '../api.ts';
import { getHetzner } from './client.ts';
import { monthly, type PriceList, priceOf, serverMonthly } from './prices.ts';
import type { RawRequest } from './raw-request.ts';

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
