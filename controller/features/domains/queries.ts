import { randomUUID } from 'node:crypto';
import type { PublicCheck } from '../../contract/access.ts';
import type { Store } from '../../store/store.ts';

export interface Publication {
  applicationId: string;
  /** Which server these hold for, whatever its address. */
  server: string;
  /** None while the application is private. */
  domains: string[];
  lastCheck: PublicCheck | null;
  /** The record in which public checks report. */
  recordId: string;
}

export function publicationsOn(store: Store, server: string): Publication[] {
  return store
    .all<Record<keyof Publication, string>>('SELECT * FROM publications WHERE server = ?', server)
    .map((row) => ({ ...row, domains: JSON.parse(row.domains), lastCheck: JSON.parse(row.lastCheck) }));
}

/** Returns its `recordId`, which never changes. */
export function savePublication(
  store: Store,
  { applicationId, server, domains, lastCheck }: Omit<Publication, 'recordId'>,
): string {
  const { recordId } = store.get(
    `INSERT INTO publications (applicationId, server, domains, lastCheck, recordId) VALUES (?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET server = excluded.server, domains = excluded.domains, lastCheck = excluded.lastCheck
     RETURNING recordId`,
    ...[applicationId, server, JSON.stringify(domains), JSON.stringify(lastCheck), randomUUID()],
  ) as Publication;
  store.announce({ topic: 'application', applicationId });
  return recordId;
}
