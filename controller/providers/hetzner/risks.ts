/** What a raw request would destroy or expose, from its method and path. */
import { z } from 'zod';
import type { Risk } from '../../contract/owner.ts';
import { messageOf } from '../../contract/refusal.ts';
import type { Api } from '../api.ts';
import { getHetzner } from './client.ts';
import type { RawRequest } from './raw-request.ts';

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
