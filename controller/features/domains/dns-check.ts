import { isIP } from 'node:net';
import type { CheckStep } from '../../contract/access.ts';
import { type DnsLookup, type DomainSettings, describeRecords } from '../../contract/domains.ts';
import { messageOf } from '../../contract/refusal.ts';
import { isCloudflareAddress, isPrivateAddress } from '../../providers/dns/address-ranges.ts';
import { lookUp } from '../../providers/dns/lookup.ts';

/** A step of the public check, before it is given its name. */
export type Finding = Omit<CheckStep, 'name'>;

export interface ServerAddresses {
  addresses: string[];
  /** The one that visitors use, where Hallvi knows it. */
  outside: string | undefined;
  /** The server could not be asked, so only the address that Hallvi connects to is known. */
  sshFailed: boolean;
}

export interface DnsFinding extends Finding {
  /** Where the domain leads, if that is the server or may lead to it. */
  address?: string;
  /** Only a visit can then show whether it reaches the server. */
  throughCloudflare?: true;
}

export async function checkDns(
  domain: string,
  server: ServerAddresses,
  settings: DomainSettings,
  signal: AbortSignal,
): Promise<DnsFinding> {
  const lookup = await lookUp(domain, settings.resolvers, signal).catch(messageOf);
  return typeof lookup === 'string' ? { status: 'unknown', found: lookup } : judgeDns(lookup, server, settings);
}

export function judgeDns({ records }: DnsLookup, server: ServerAddresses, settings: DomainSettings): DnsFinding {
  const found = describeRecords(records);
  const addresses = records.filter(({ type }) => type !== 'CNAME');
  const foreign = addresses.filter(({ value }) => !server.addresses.includes(value));
  const address = addresses[0]?.value;
  const pointIt = `Point it at ${server.outside ?? 'the server’s public address'}.`;

  if (!address) return { status: 'failed', found: 'It has no address', fix: pointIt };
  // With the owner's own authority, the domain may be meant for their network alone.
  const hidden = settings.acmeDirectory ? [] : addresses.filter(({ value }) => isPrivateAddress(value));
  if (hidden.length > 0)
    return { status: 'failed', found: `${describeRecords(hidden)} is a private address`, fix: pointIt };
  if (foreign.length === 0) return { status: 'passed', found, address };
  if (addresses.every(({ value }) => isCloudflareAddress(value)))
    return { status: 'passed', found: `${found}, which is Cloudflare’s proxy`, address, throughCloudflare: true };
  const { outside, sshFailed } = server;
  if (!outside || (sshFailed && foreign.every(({ value }) => isIP(value) !== isIP(outside))))
    return { status: 'unknown', found: `${found}. Hallvi cannot tell whether that is this server`, address };
  return {
    status: 'failed',
    found: `${describeRecords(foreign)} is not this server`,
    fix:
      foreign.length < addresses.length
        ? 'Remove that record. Visitors and certificate authorities may follow it.'
        : pointIt,
  };
}
