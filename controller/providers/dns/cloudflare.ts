import { z } from 'zod';
import { recordTypes } from '../../contract/domains.ts';
import { callCloudflare, cloudflareZone, listCloudflare } from './cloudflare-client.ts';
import { type DnsProvider, ttlSeconds } from './provider.ts';

const record = z.object({
  id: z.string(),
  type: z.string(),
  content: z.string().default(''),
  proxied: z.boolean().optional(),
});

export const cloudflareDns: DnsProvider = {
  async zone(api, name) {
    const [zone] = await listCloudflare(api, '/zones', cloudflareZone, { name });
    return zone && { id: zone.id, name, ...(zone.status !== 'active' && { wantedNameServers: zone.name_servers }) };
  },

  async records(api, zone, name) {
    const all = await listCloudflare(api, `/zones/${zone.id}/dns_records`, record, { 'name.exact': name });
    return recordTypes.flatMap((type) =>
      all
        .filter((each) => each.type === type)
        .map(({ id, content, proxied }) => ({ id, name, type, value: content, proxied })),
    );
  },

  // A batch is one transaction, so a failure never leaves the name without a record.
  requests(zone, old, wanted) {
    const posts = wanted
      ? [
          {
            name: wanted.name,
            type: wanted.type,
            content: wanted.value,
            ttl: ttlSeconds,
            proxied: wanted.proxied ?? false,
          },
        ]
      : [];
    return [
      {
        method: 'POST',
        path: `/zones/${zone.id}/dns_records/batch`,
        body: { deletes: old.map(({ id }) => ({ id })), posts },
      },
    ];
  },

  send: (api, { method, path, body }) => callCloudflare(api, method, path, body),
};
