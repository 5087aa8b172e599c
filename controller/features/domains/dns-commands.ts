import { isIP, SocketAddress } from 'node:net';
import { z } from 'zod';
import { type DnsRecord, describeRecords, domainInput } from '../../contract/domains.ts';
import { parseInput } from '../../contract/inputs.ts';
import { Refusal } from '../../contract/refusal.ts';
import { showCard } from '../../operator/cards.ts';
import { openCommand } from '../../operator/command.ts';
import { lookUp } from '../../providers/dns/lookup.ts';
import { isPrivateAddress } from '../../providers/dns/private-address.ts';
import type { Application } from '../../store/applications.ts';
import { domainSettings } from '../../store/settings.ts';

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

export const dnsLookup = openCommand({
  name: 'dns_lookup',
  description: 'What DNS says of a name now: its A, AAAA or CNAME records, its zone, and who runs its name servers.',
  onlyReads: true,
  input: z.object({ name: domainInput }),
  intent: ({ name }) => `Look up ${name}`,
  async run({ name }, { store, stop, quit }) {
    const found = await lookUp(name, domainSettings(store).resolvers, AbortSignal.any([stop, quit]));
    return {
      status: 'succeeded',
      summary: `${name} has ${describeRecords(found.records)}.`,
      output: JSON.stringify(found),
    };
  },
});

export const askForDnsAccess = openCommand({
  name: 'ask_for_dns_access',
  description:
    "Show the owner a card on which they connect a domain's DNS provider, or choose to add its records by hand. Use it when set_dns_record finds no account with the domain.",
  input: z.object({ domain: domainInput }),
  intent: ({ domain }) => `Ask for access to the DNS of ${domain}`,
  run: ({ domain }, context) =>
    showCard(context, { kind: 'dns-access', domain }, `${domain} needs a DNS record that points at the server.`),
});

export const askForDnsRecord = openCommand({
  name: 'ask_for_dns_record',
  description:
    'Show the owner a DNS record to add by hand, at any provider. Hallvi watches DNS and tells you when it is there.',
  input: z.object({ name: domainInput, value: recordValue }),
  intent: ({ name }) => `Ask for a DNS record for ${name}`,
  async run({ name, value }, context) {
    const { store, application, stop, quit } = context;
    const record = recordFor(name, value, application);
    const { records, zone } = await lookUp(name, domainSettings(store).resolvers, AbortSignal.any([stop, quit]));
    if (isInPlace(record, records))
      return { status: 'succeeded', summary: `${name} already has ${describeRecords([record])}.` };
    const old = displacedBy(
      record,
      records.filter((each) => each.name === name),
    );
    const replacing = old.length > 0 ? ` It takes the place of ${describeRecords(old)}, which you remove.` : '';
    return showCard(
      context,
      { kind: 'dns-record', record, zone },
      `Add this record where the DNS of ${zone ?? name} is managed.${replacing}`,
    );
  },
});

/** A name has one kind of address for each IP version, or a CNAME and nothing else. */
export function displacedBy<Held extends DnsRecord>({ type }: DnsRecord, held: Held[]): Held[] {
  return held.filter((each) => each.type === type || each.type === 'CNAME' || type === 'CNAME');
}

/** An old address left beside the new one would take some of the visitors, so it counts as not yet. */
export function isInPlace({ type, value }: DnsRecord, seen: DnsRecord[]): boolean {
  const ofType = seen.filter((each) => each.type === type);
  return ofType.length > 0 && ofType.every((each) => each.value === value);
}
