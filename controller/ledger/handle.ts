import type { Database, Statement } from 'better-sqlite3';
import type { Store } from '../store/store.ts';

/** All that the ledger needs of SQLite. Hallvi's own store has these methods too. */
export type Handle = Pick<Store, 'get' | 'all' | 'run' | 'write'>;

export function handleOf(db: Database): Handle {
  const statements = new Map<string, Statement>();
  function statement(sql: string): Statement {
    const prepared = statements.get(sql) ?? db.prepare(sql);
    statements.set(sql, prepared);
    return prepared;
  }
  // Taking the write lock first makes other processes queue. One that read first would be refused instead.
  const { immediate } = db.transaction((work: () => unknown) => work());
  return {
    get: <Row>(sql: string, ...parameters: unknown[]) => statement(sql).get(...parameters) as Row | undefined,
    all: <Row>(sql: string, ...parameters: unknown[]) => statement(sql).all(...parameters) as Row[],
    run: (sql, ...parameters) => Number(statement(sql).run(...parameters).lastInsertRowid),
    write: <Result>(work: () => Result) => immediate(work) as Result,
  };
}

export function hasTable(ledger: Handle, name: string): boolean {
  return ledger.get(`SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?`, name) !== undefined;
}
