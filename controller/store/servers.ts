import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { HostAddress } from '../contract/owner.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Store } from './store.ts';

export interface Server {
  id: string;
  name: string | null;
  host: HostAddress;
  privateAddress: string | null;
}

export function listServers(store: Store): Server[] {
  return store
    .all<Omit<Server, 'host'> & { host: string }>('SELECT * FROM servers ORDER BY rowid')
    .map((row) => ({ ...row, host: JSON.parse(row.host) }));
}

export function getServer(store: Store, id: string): Server {
  const server = listServers(store).find((each) => each.id === id);
  if (!server) throw new Refusal(404, 'This controller has no such server.');
  return server;
}

const placeOf = (host: HostAddress) =>
  host.kind === 'local' ? [] : [host.address, host.port, host.user, host.hostKeyFingerprint];
const keyFileOf = (host: HostAddress) => (host.kind === 'ssh' ? host.identityFile : undefined);

export const isSamePlace = (a: HostAddress, b: HostAddress): boolean => isDeepStrictEqual(placeOf(a), placeOf(b));

/**
 * The stored server that `host` leads to, which is added if there is none. Another key file makes another entry, so
 * that a wrong one never takes the way in from other applications.
 */
export function keepServer(store: Store, host: HostAddress): Server {
  const known = listServers(store).find(
    (each) => isSamePlace(each.host, host) && keyFileOf(each.host) === keyFileOf(host),
  );
  const server = known
    ? { ...known, host: { ...known.host, ...host } }
    : { id: randomBytes(16).toString('hex'), name: null, host, privateAddress: null };
  if (!isDeepStrictEqual(server, known)) saveServer(store, server);
  return server;
}

export function saveServer(store: Store, server: Server): void {
  if (store.get('SELECT 1 FROM servers WHERE name = ? AND id != ?', server.name, server.id))
    throw new Refusal(409, `A server named "${server.name}" already exists. Choose another name.`);
  store.run(
    `INSERT INTO servers (id, name, host, privateAddress) VALUES (@id, @name, @host, @privateAddress)
     ON CONFLICT (id) DO UPDATE SET name = @name, host = @host, privateAddress = @privateAddress`,
    { ...server, host: JSON.stringify(server.host) },
  );
  store.announce({ topic: 'settings' });
}

export function deleteServer(store: Store, id: string): void {
  store.run('DELETE FROM servers WHERE id = ?', id);
  store.announce({ topic: 'settings' });
}
