import { z } from 'zod';
import { recordTypes } from '../../contract/domains.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Api } from '../api.ts';
import { changeHetzner } from '../hetzner/actions.ts';
import { listHetzner } from '../hetzner/client.ts';
import { type DnsProvider, type DnsRequest, ttlSeconds, type Zone } from './provider.ts';

const zoneFields = z.object({
  id: z.int(),
  authoritative_nameservers: z.object({ assigned: z.array(z.string()), delegation_status: z.string().optional() }),
});
const recordSet = z.object({ type: z.string(), records: z.array(z.object({ value: z.string() })) });

const relative = (zone: Zone, name: string) => (name === zone.name ? '@' : name.slice(0, -zone.name.length - 1));

const setsOf = (api: Api, zone: Zone, name: string) =>
  listHetzner(api, `/zones/${zone.id}/rrsets`, recordSet, { name: relative(zone, name) });

/** As in a zone file, a CNAME's target is relative to the zone unless it ends in a dot. */
function absolute(zone: Zone, target: string): string {
  if (target === '@') return zone.name;
  return target.endsWith('.') ? target.slice(0, -1) : `${target}.${zone.name}`;
}

export const hetznerDns: DnsProvider = {
  async zone(api, name) {
    const [zone] = await listHetzner(api, '/zones', zoneFields, { name });
    if (!zone) return undefined;
    const { assigned, delegation_status: status = 'unknown' } = zone.authoritative_nameservers;
    const isNotDelegated = ['invalid', 'lame', 'unregistered'].includes(status);
    return {
      id: String(zone.id),
      name,
      ...(isNotDelegated && { wantedNameServers: assigned.map((each) => each.replace(/\.$/, '')) }),
    };
  },

  async records(api, zone, name) {
    const sets = await setsOf(api, zone, name);
    return recordTypes.flatMap((type) =>
      (sets.find((set) => set.type === type)?.records ?? []).map(({ value }) => ({
        id: `${relative(zone, name)}/${type}`,
        name,
        type,
        value: type === 'CNAME' ? absolute(zone, value) : value,
      })),
    );
  },

  async checkRoomFor(api, zone, { name, type }) {
    if (type !== 'CNAME') return;
    const others = (await setsOf(api, zone, name)).filter((set) => !recordTypes.some((each) => each === set.type));
    if (others.length > 0)
      throw new Refusal(
        409,
        `${name} has ${others.map((set) => set.type).join(' and ')} records, and a CNAME cannot stand beside any. Give an IP address instead.`,
      );
  },

  requests(zone, old, wanted) {
    const sets = `/zones/${zone.id}/rrsets`;
    const kept = old.find(({ type }) => type === wanted?.type)?.id;
    const dropped = [...new Set(old.map(({ id }) => id))].filter((id) => id !== kept);
    const requests: DnsRequest[] = dropped.map((id) => ({ method: 'DELETE', path: `${sets}/${id}` }));
    if (!wanted) return requests;
    const { name, type, value } = wanted;
    const records = [{ value: type === 'CNAME' ? `${value}.` : value }];
    return requests.concat(
      kept
        ? { method: 'POST', path: `${sets}/${kept}/actions/set_records`, body: { records } }
        : { method: 'POST', path: sets, body: { name: relative(zone, name), type, ttl: ttlSeconds, records } },
    );
  },

  send: (api, { method, path, body }) => changeHetzner(api, method, path, body),
};
