import type { BackupSettings, ObservedBackups } from '../../contract/backups.ts';
import { backupSettings } from '../../contract/backups.ts';
import type { Store } from '../../store/store.ts';

export interface BackupPlan {
  id: string;
  /** Which server it was installed on, whatever its address. */
  server: string;
  settings: BackupSettings;
  approvedAt: string;
  /** Tells which bucket key it was sent with, when that one had not been used before. */
  newKey?: string;
  /** Of a plan that is off: a restore was begun on its server, which had none of the data, and has not passed. */
  awaitsRestore?: true;
}

export interface StoredBackups {
  plan: BackupPlan | null;
  sent: BackupPlan | null;
  /** The plan that was turned off. */
  stopped: BackupPlan | null;
  /** It outlives its server, since the backups do. */
  seen: ObservedBackups | null;
}

export function readBackups(store: Store, applicationId: string): StoredBackups {
  const sql = 'SELECT plan, sent, stopped, seen FROM backups WHERE applicationId = ?';
  const row = store.get<Record<keyof StoredBackups, string>>(sql, applicationId);
  const column = (name: keyof StoredBackups) => JSON.parse(row?.[name] ?? 'null');
  // A plan that an older Hallvi stored lacks the newer settings, and gets their defaults.
  const plan = (name: 'plan' | 'sent' | 'stopped'): BackupPlan | null => {
    const stored = column(name);
    return stored && { ...stored, settings: backupSettings.parse(stored.settings) };
  };
  return { plan: plan('plan'), sent: plan('sent'), stopped: plan('stopped'), seen: column('seen') };
}

/** Announces only a real change. A screen inspects the server at each announcement, which would otherwise never end. */
export function saveBackups(store: Store, applicationId: string, changes: Partial<StoredBackups>): void {
  const before = readBackups(store, applicationId);
  const after = { ...before, ...changes };
  const columns = [after.plan, after.sent, after.stopped, after.seen].map((value) => value && JSON.stringify(value));
  store.run(
    'REPLACE INTO backups (applicationId, plan, sent, stopped, seen) VALUES (?, ?, ?, ?, ?)',
    applicationId,
    ...columns,
  );
  const contentOf = (backups: StoredBackups) =>
    JSON.stringify({ ...backups, seen: { ...backups.seen, observedAt: '' } });
  if (contentOf(before) !== contentOf(after)) store.announce({ topic: 'application', applicationId });
}
