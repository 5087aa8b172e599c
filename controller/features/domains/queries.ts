import { randomUUID } from 'node:crypto';
import type { PublicCheck } from '../../contract/access.ts';
import { privateSite, type Site } from '../../contract/sites.ts';
import type { Application } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { serverOf } from '../releases/running.ts';

export interface StoredSite extends Site {
  /** Which server serves it, whatever its address. */
  server: string;
  stack: string;
  /** Null once the application is removed. */
  applicationId: string | null;
}

export interface ListedSite extends StoredSite {
  /** The public ports that it had when its application left the server. */
  leftPorts: number[];
}

export function listSites(store: Store): ListedSite[] {
  return store
    .all<Omit<ListedSite, 'domains' | 'leftPorts'> & { domains: string; leftPorts: string }>(
      'SELECT * FROM sites ORDER BY rowid',
    )
    .map((row) => ({ ...row, domains: JSON.parse(row.domains), leftPorts: JSON.parse(row.leftPorts) }));
}

export function saveLeftPorts(
  store: Store,
  { server, stack }: Pick<StoredSite, 'server' | 'stack'>,
  ports: number[],
): void {
  store.run('UPDATE sites SET leftPorts = ? WHERE server = ? AND stack = ?', JSON.stringify(ports), server, stack);
}

/** On the server that the application has now. */
export function siteOf(store: Store, { id, host }: Pick<Application, 'id' | 'host'>): Site {
  const sql = 'SELECT domains, user, snippet FROM sites WHERE applicationId = ? AND server = ?';
  const row = host && store.get<Omit<Site, 'domains'> & { domains: string }>(sql, id, serverOf(host));
  return row ? { ...row, domains: JSON.parse(row.domains) } : privateSite;
}

export function saveSite(store: Store, site: StoredSite): void {
  store.run(
    `INSERT INTO sites (server, stack, applicationId, domains, user, snippet)
     VALUES (@server, @stack, @applicationId, @domains, @user, @snippet)
     ON CONFLICT DO UPDATE SET applicationId = @applicationId, domains = @domains, user = @user, snippet = @snippet`,
    { ...site, domains: JSON.stringify(site.domains) },
  );
  store.announce(
    site.applicationId ? { topic: 'application', applicationId: site.applicationId } : { topic: 'settings' },
  );
}

export function deleteSite(store: Store, server: string, stack: string): void {
  store.run('DELETE FROM sites WHERE server = ? AND stack = ?', server, stack);
  store.announce({ topic: 'settings' });
}

/** Null once the application has moved to another server. */
export function lastPublicCheck(store: Store, { id, host }: Application): PublicCheck | null {
  const sql = 'SELECT lastCheck FROM publications WHERE applicationId = ? AND server = ?';
  const row = host && store.get<{ lastCheck: string }>(sql, id, serverOf(host));
  return row ? JSON.parse(row.lastCheck) : null;
}

/** Returns the id of the record in which the application's public checks report, which never changes. */
export function savePublicCheck(
  store: Store,
  applicationId: string,
  server: string,
  check: PublicCheck | null,
): string {
  const { recordId } = store.get(
    `INSERT INTO publications (applicationId, server, lastCheck, recordId) VALUES (?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET server = excluded.server, lastCheck = excluded.lastCheck
     RETURNING recordId`,
    ...[applicationId, server, JSON.stringify(check), randomUUID()],
  ) as { recordId: string };
  store.announce({ topic: 'application', applicationId });
  return recordId;
}

export function publicCheckRecordId(store: Store, applicationId: string): string | undefined {
  return store.get<{ recordId: string }>('SELECT recordId FROM publications WHERE applicationId = ?', applicationId)
    ?.recordId;
}
