import { Resolver } from 'node:dns/promises';
import type { DnsLookup, DnsRecord } from '../../contract/domains.ts';
import { Refusal } from '../../contract/refusal.ts';

/** The name, or this kind of record, does not exist. That is an answer and not a failure. */
const isAbsence = ({ code }: NodeJS.ErrnoException) => code === 'ENOTFOUND' || code === 'ENODATA';
const noneIfAbsent = (error: NodeJS.ErrnoException) => (isAbsence(error) ? [] : Promise.reject(error));

/**
 * Asks the zone's own name servers where it can. A resolver remembers "no such name" for up to an hour, so asking it
 * about a record that is about to be made would hide that record from the owner's browser too.
 */
export async function lookUp(name: string, resolvers: string[], signal: AbortSignal): Promise<DnsLookup> {
  const opened: Resolver[] = [];
  const open = (servers: string[], tries: number) => {
    signal.throwIfAborted();
    const resolver = new Resolver({ timeout: 2_000, tries });
    if (servers.length > 0) resolver.setServers(servers);
    opened.push(resolver);
    return resolver;
  };
  const cancel = () => {
    for (const resolver of opened) resolver.cancel();
  };
  signal.addEventListener('abort', cancel);

  try {
    const usual = open(resolvers, 2);
    let found: Omit<DnsLookup, 'records'> = { zone: null, nameServers: [], provider: null };
    let records: DnsRecord[] | undefined;
    for (const zone of suffixesOf(name)) {
      signal.throwIfAborted();
      const nameServers = await usual.resolveNs(zone).catch(() => []);
      if (nameServers.length === 0) continue;
      found = { zone, nameServers: nameServers.sort(), provider: providerOf(nameServers) };
      const addresses = await Promise.all(
        nameServers.slice(0, 2).map((server) => usual.resolve4(server).catch(() => [])),
      );
      const [address] = addresses.flat();
      // Some networks block queries to anything but their own resolver.
      records = address ? await authoritative(open([address], 1), name).catch(() => undefined) : undefined;
      if (records) break;
    }
    signal.throwIfAborted();
    records ??= await recordsOf(usual, name).catch(noneIfAbsent);
    const alias = records.find(({ type }) => type === 'CNAME');
    return { ...found, records: alias ? [alias, ...(await addressesOf(usual, alias.value))] : records };
  } catch (error) {
    signal.throwIfAborted();
    const { code } = error as NodeJS.ErrnoException;
    const advice =
      code === 'ESERVFAIL' ? 'Check its name servers and DNSSEC at its registrar.' : 'Check this computer’s network.';
    throw new Refusal(503, `DNS gave no answer about ${name} (${code}). ${advice}`);
  } finally {
    signal.removeEventListener('abort', cancel);
  }
}

/** Shortest first: example.com, then app.example.com. */
export function suffixesOf(name: string): string[] {
  const labels = name.split('.');
  return labels.slice(1).map((_label, at) => labels.slice(-at - 2).join('.'));
}

/** Undefined for an empty answer, which may be a referral to a zone further down. */
async function authoritative(server: Resolver, name: string): Promise<DnsRecord[] | undefined> {
  try {
    const records = await recordsOf(server, name);
    return records.length > 0 ? records : undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOTFOUND') return [];
    throw error;
  }
}

/** Rejects with ENOTFOUND when the name does not exist at all. */
async function recordsOf(resolver: Resolver, name: string): Promise<DnsRecord[]> {
  const [value] = await resolver
    .resolveCname(name)
    .catch((error) => (error.code === 'ENODATA' ? [] : Promise.reject(error)));
  return value ? [{ name, type: 'CNAME', value: value.toLowerCase() }] : addressesOf(resolver, name);
}

async function addressesOf(resolver: Resolver, name: string): Promise<DnsRecord[]> {
  const [v4, v6] = await Promise.all([
    resolver.resolve4(name).catch(noneIfAbsent),
    resolver.resolve6(name).catch(noneIfAbsent),
  ]);
  return [
    ...v4.map((value) => ({ name, type: 'A' as const, value })),
    ...v6.map((value) => ({ name, type: 'AAAA' as const, value })),
  ];
}

function providerOf(nameServers: string[]): DnsLookup['provider'] {
  if (nameServers.some((server) => /\.ns\.cloudflare\.com$/i.test(server))) return 'cloudflare';
  const hetzner = /\.(?:ns\.hetzner\.(?:com|de)|(?:your|first|second)-(?:ns|server)\.(?:com|de))$/i;
  return nameServers.some((server) => hetzner.test(server)) ? 'hetzner' : null;
}
