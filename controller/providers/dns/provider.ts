import type { DnsRecord } from '../../contract/domains.ts';
import type { Api } from '../api.ts';

export interface Zone {
  id: string;
  name: string;
  /** Set when the domain's registrar does not send queries to this provider: the name servers that it should name. */
  wantedNameServers?: string[];
}

export interface ProviderRecord extends DnsRecord {
  id: string;
  /** Cloudflare answers for it with its own addresses. */
  proxied?: boolean;
}

export interface DnsRequest {
  method: string;
  path: string;
  body?: object;
}

export interface DnsProvider {
  /** The zone of exactly this name, if the account has it. */
  zone(api: Api, name: string): Promise<Zone | undefined>;
  /** A name's A, AAAA and CNAME records. */
  records(api: Api, zone: Zone, name: string): Promise<ProviderRecord[]>;
  /** Refuses up front a record that the provider would reject only after the old one had been deleted. */
  checkRoomFor?(api: Api, zone: Zone, wanted: DnsRecord): Promise<void>;
  /** The requests that put `wanted`, if any, in the place of `old`. */
  requests(
    zone: Zone,
    old: ProviderRecord[],
    wanted: (DnsRecord & Pick<ProviderRecord, 'proxied'>) | null,
  ): DnsRequest[];
  send(api: Api, request: DnsRequest): Promise<unknown>;
}

/** Short, so that a later move to another server takes effect soon. */
export const ttlSeconds = 300;
