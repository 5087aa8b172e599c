import { chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import type { Change } from '../contract/owner.ts';
import { messageOf } from '../contract/refusal.ts';
import { StartFailure } from '../contract/start-failure.ts';
import { damagedStore, isDamage, refuseDamagedStore, refuseLostStore } from './damage.ts';
import { lockStateFolder } from './lock.ts';
import { migrate } from './migrate.ts';
import { migrations } from './migrations/index.ts';

/** The SQLite file and its change feed. The SQL is in the files beside this one, a file to a subject. */
export interface Store {
  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined;
  all<Row>(sql: string, ...parameters: unknown[]): Row[];
  /** Returns the rowid that an INSERT gave its row. */
  run(sql: string, ...parameters: unknown[]): number;
  /** Runs `work` as one durable transaction, or as part of the one already open. */
  write<Result>(work: () => Result): Result;
  /** Tells listeners of a change once the open transaction commits, or at once outside one. */
  announce(change: Change): void;
  /** Listeners run synchronously after the commit, and must not throw. Returns the way to unsubscribe. */
  subscribe(listener: (change: Change) => void): () => void;
  /** Writes the store, as it is when this resolves, to a new file. Other work goes on meanwhile. */
  copyTo(file: string): Promise<unknown>;
  close(): void;
}

export const storeFile = (stateDir: string): string => join(stateDir, 'hallvi.db');

export function openStore(stateDir: string): Store {
  const { db, unlock } = openDatabase(stateDir);
  const statements = new Map<string, Database.Statement>();
  const listeners = new Set<(change: Change) => void>();
  const pending: Change[] = [];
  const transaction = db.transaction((work: () => unknown) => work());

  function statement(sql: string): Database.Statement {
    const prepared = statements.get(sql) ?? db.prepare(sql);
    statements.set(sql, prepared);
    return prepared;
  }

  function publish(): void {
    if (db.inTransaction) return;
    const distinct = new Map(pending.splice(0).map((change) => [JSON.stringify(change), change]));
    for (const change of distinct.values()) for (const listener of [...listeners]) listener(change);
  }

  return {
    get: <Row>(sql: string, ...parameters: unknown[]) => statement(sql).get(...parameters) as Row | undefined,
    all: <Row>(sql: string, ...parameters: unknown[]) => statement(sql).all(...parameters) as Row[],
    run: (sql, ...parameters) => Number(statement(sql).run(...parameters).lastInsertRowid),
    write<Result>(work: () => Result): Result {
      const announcedBefore = pending.length;
      try {
        return transaction(work) as Result;
      } catch (error) {
        pending.length = announcedBefore;
        throw error;
      } finally {
        publish();
      }
    },
    announce(change) {
      pending.push(change);
      publish();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    copyTo: (file) => db.backup(file),
    close() {
      db.close();
      unlock();
    },
  };
}

function openDatabase(stateDir: string): { db: Database.Database; unlock: () => void } {
  const file = storeFile(stateDir);
  let unlock: (() => void) | undefined;
  let db: Database.Database | undefined;
  try {
    mkdirSync(stateDir, { recursive: true, mode: 0o700 });
    chmodSync(stateDir, 0o700);
    unlock = lockStateFolder(stateDir);
    refuseLostStore(file);
    db = new Database(file);
    chmodSync(file, 0o600);
    refuseDamagedStore(db);
    migrate(db, migrations);
    db.pragma('journal_mode = WAL');
    // A 202 promises that the request survives a power cut. macOS needs fullfsync to keep that promise.
    db.pragma('synchronous = FULL');
    db.pragma('fullfsync = ON');
    db.pragma('foreign_keys = ON');
    return { db, unlock };
  } catch (error) {
    db?.close();
    unlock?.();
    if (error instanceof StartFailure) throw error;
    if (isDamage(error)) throw damagedStore(file, messageOf(error));
    throw new StartFailure('unreadable-store', `Hallvi cannot open ${file}: ${messageOf(error)}`);
  }
}

export function now(): string {
  return new Date().toISOString();
}
