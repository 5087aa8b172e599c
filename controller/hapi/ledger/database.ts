import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { messageOf } from '../../contract/refusal.ts';
import { StartFailure } from '../../contract/start-failure.ts';
import { migrate } from '../../store/migrate.ts';
import { requirePrivateFolder } from '../config/private-folder.ts';
import { HapiFailure } from '../failure.ts';
import { sha256 } from '../sha256.ts';

/** The operations, plans and quota of one Hub and token. Several servers may have the file open at once. */
export interface Ledger {
  db: Database.Database;
  scope: string;
}

/** IF NOT EXISTS lets two servers start together, and takes over a file that HAPI Copilot made. */
const tables = `
  CREATE TABLE IF NOT EXISTS operations (
    scope TEXT NOT NULL,
    request_id TEXT NOT NULL,
    operation_id TEXT NOT NULL,
    action TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    state TEXT NOT NULL,
    args TEXT NOT NULL,
    result TEXT,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    PRIMARY KEY (scope, request_id),
    UNIQUE (scope, operation_id)
  ) STRICT;
  CREATE INDEX IF NOT EXISTS operations_by_age ON operations (scope, created_at);
  CREATE TABLE IF NOT EXISTS plans (
    scope TEXT NOT NULL,
    id TEXT NOT NULL,
    revision INTEGER NOT NULL,
    payload TEXT NOT NULL,
    PRIMARY KEY (scope, id)
  ) STRICT;
  CREATE TABLE IF NOT EXISTS quota (
    scope TEXT NOT NULL,
    id TEXT NOT NULL,
    payload TEXT NOT NULL,
    PRIMARY KEY (scope, id)
  ) STRICT;
`;

/** A released migration never changes: add another. */
const migrations = [tables];

export async function openLedger(stateDir: string, url: string, token: string): Promise<Ledger> {
  requirePrivateFolder(stateDir);
  const file = join(stateDir, 'copilot.sqlite');
  for (let attempt = 1; ; attempt++) {
    let db: Database.Database | undefined;
    try {
      db = new Database(file, { timeout: 5_000 });
      chmodSync(file, 0o600);
      migrate(db, migrations);
      db.pragma('journal_mode = WAL');
      // An operation's row must be on the disk before its request is sent to the Hub.
      db.pragma('synchronous = FULL');
      db.pragma('fullfsync = ON');
      return { db, scope: sha256(`${url}\0${token}`) };
    } catch (error) {
      db?.close();
      // SQLite does not wait where two processes that set a new file up could deadlock.
      if (attempt < 10 && /database is locked/.test(messageOf(error))) await sleep(attempt * 20);
      else if (error instanceof StartFailure) throw new HapiFailure('INVALID_STATE', error.message);
      else throw new HapiFailure('INVALID_STATE', `Hallvi cannot open ${file}: ${messageOf(error)}`);
    }
  }
}
