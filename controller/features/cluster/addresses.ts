/** The addresses that a cluster uses. Swarm's ports and its overlays' traffic are never put on a public one. */
import { BlockList, isIPv4 } from 'node:net';
import { Refusal } from '../../contract/refusal.ts';
import type { SwarmFacts } from '../../runtime/swarm/cluster.ts';
import type { Server } from '../../store/servers.ts';
import { nameOf } from './places.ts';

export interface Inspected {
  server: Server;
  facts: SwarmFacts;
}

function contains(range: string, address: string): boolean {
  const [start = '', length = '32'] = range.split('/');
  const list = new BlockList();
  list.addSubnet(start, Number(length));
  return list.check(address);
}

const startOf = (range: string) => range.replace(/\/.*/, '');

/** The last is what Tailscale and some providers use. */
const privateRanges = ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10'];
const isPrivate = (address: string) => isIPv4(address) && privateRanges.some((range) => contains(range, address));

function candidatesOf({ server, facts }: Inspected): string[] {
  const [name, own] = [nameOf(server), facts.interfaces.map(({ address }) => address)];
  const chosen = facts.advertised || server.privateAddress;
  if (!chosen) {
    if (own.some(isPrivate)) return own.filter(isPrivate);
    throw new Refusal(
      409,
      `${name} has no private address${own.length > 0 ? `, only ${own.join(' and ')}` : ''}. Swarm’s ports would be open to the internet there, and the traffic between containers is not encrypted. Put the servers on one private network, at their provider or with WireGuard.`,
    );
  }
  if (!isPrivate(chosen))
    throw new Refusal(
      409,
      `${chosen}, which is given as the private address of ${name}, is not a private IPv4 address. Swarm’s ports would be open to the internet there. Change it on the Servers screen.`,
    );
  if (!own.includes(chosen))
    throw new Refusal(
      409,
      `${name} has no interface with its private address, ${chosen}. It has ${own.join(' and ') || 'none'}. Change it on the Servers screen.`,
    );
  return [chosen];
}

const asNumber = (address: string) => address.split('.').reduce((sum, part) => sum * 256 + Number(part), 0);

/** Of each server's private addresses, the two that are nearest each other. */
export function chooseAddresses(primary: Inspected, joining: Inspected): { own: string; other: string } {
  const others = candidatesOf(joining);
  const pairs = candidatesOf(primary).flatMap((own) =>
    others.flatMap((other) => (other === own ? [] : { own, other })),
  );
  const shared = ({ own, other }: { own: string; other: string }) => Math.clz32(asNumber(own) ^ asNumber(other));
  const [nearest] = pairs.toSorted((a, b) => shared(b) - shared(a));
  if (nearest) return nearest;
  throw new Refusal(
    409,
    `Both servers have the private address ${others[0]}, so they are not on one network. Put them on one.`,
  );
}

const pools = ['10.200.0.0/16', '10.231.0.0/16', '172.30.0.0/16', '198.18.0.0/16'];

/** The first of `ranges` that none of the servers' `routes` leads into. */
export function chooseRange(ranges: string[], routes: string[]): string {
  const overlaps = (pool: string, route: string) => contains(pool, startOf(route)) || contains(route, startOf(pool));
  // Halves of all addresses are a VPN's default route.
  const networks = routes.filter((route) => isIPv4(startOf(route)) && !/\/[01]$/.test(route));
  const free = ranges.find((pool) => !networks.some((route) => overlaps(pool, route)));
  if (free) return free;
  throw new Refusal(
    409,
    `The cluster needs one of ${ranges.join(', ')}, and the servers have routes into each. Free one.`,
  );
}

/** For the overlays. Swarm's own choice, 10.0.0.0/8, would hide most private networks from the containers. */
export const choosePool = (routes: string[]): string => chooseRange(pools, routes);
