/** The DNS record that a name should have, and how it compares with those that it has. */
import { isIP, SocketAddress } from 'node:net';
import { z } from 'zod';
import { type DnsRecord, domainInput } from '../../contract/domains.ts';
import { parseInput } from '../../contract/inputs.ts';
import { Refusal } from '../../contract/refusal.ts';
import { isPrivateAddress } from '../../providers/dns/address-ranges.ts';
import type { Application } from '../../store/applications.ts';

export const recordValue = z
  .string()
  .trim()
  .max(300)
  .optional()
  .describe("An IP address, or another name for a CNAME. Default: the server's address.");

/** The record that points `name` at `value`. Its type follows from the value. */
export function recordFor(name: string, value: string | undefined, { host }: Application): DnsRecord {
  if (!value && !(host?.kind === 'ssh' && isIP(host.address) && !isPrivateAddress(host.address)))
    throw new Refusal(
      409,
      'Hallvi knows no outside IP address for this application’s server. Give its public one as "value".',
    );
  const target = (value || (host?.kind === 'ssh' ? host.address : ''))
    .replace(/^\[(.*)\]$/, '$1')
    .replace(/::\/64$/, '::1');
  if (isIP(target) === 4) return { name, type: 'A', value: target };
  // DNS gives an IPv6 address in its shortest spelling, and values are compared as text.
  if (isIP(target) === 6)
    return { name, type: 'AAAA', value: new SocketAddress({ address: target, family: 'ipv6' }).address };
  return { name, type: 'CNAME', value: parseInput(domainInput, target) };
}

/** A name has one kind of address for each IP version, or a CNAME and nothing else. */
export function displacedBy<Held extends DnsRecord>({ type }: DnsRecord, held: Held[]): Held[] {
  return held.filter((each) => each.type === type || each.type === 'CNAME' || type === 'CNAME');
}

/** An old address left beside the new one would take some of the visitors, so the record is not in place until that has gone. */
export function isInPlace({ type, value }: DnsRecord, observed: DnsRecord[]): boolean {
  const ofType = observed.filter((each) => each.type === type);
  return ofType.length > 0 && ofType.every((each) => each.value === value);
}
