/** The hash chain: each event's hash covers its whole row and the hash before it. */
import { createHash } from 'node:crypto';
import { extraFields } from '../contract/ledger.ts';
import { batchRows, type EventRow } from './events.ts';
import type { Handle } from './handle.ts';

export interface Link {
  seq: number;
  adopted: number;
  hash: string;
}

export function hashOf(previous: string, adopted: number, row: EventRow): string {
  const { seq, ts, agent, session, kind, summary, uses, client } = row;
  const extras = extraFields.map((field) => row[field]);
  const text = JSON.stringify([previous, adopted, seq, ts, agent, session, kind, summary, uses, ...extras, client]);
  return createHash('sha256').update(text).digest('hex');
}

/**
 * Chains a batch of the events after the chain's end, and says whether more may be left. Call it in a transaction.
 * Every event but `ownSeq` was written by a program that keeps no chain, such as HALO, and is marked as adopted.
 */
export function extendChain(ledger: Handle, ownSeq?: number): boolean {
  const end = ledger.get<Link>('SELECT * FROM event_chain ORDER BY seq DESC LIMIT 1');
  // Rows are hashed as SQLite gives them back, which for half a surrogate pair is not as they were given.
  const rows = ledger.all<EventRow>(
    `SELECT * FROM events WHERE seq > ? ORDER BY seq LIMIT ${batchRows}`,
    end?.seq ?? 0,
  );
  let last = end?.hash ?? '';
  for (const row of rows) {
    const adopted = Number(row.seq !== ownSeq);
    last = hashOf(last, adopted, row);
    ledger.run('INSERT INTO event_chain (seq, adopted, hash) VALUES (?, ?, ?)', row.seq, adopted, last);
  }
  return rows.length === batchRows;
}
