import { randomUUID } from 'node:crypto';
import { HapiFailure } from '../failure.ts';
import { sha256 } from '../sha256.ts';
import type { Ledger } from './database.ts';

export interface Operation {
  request_id: string;
  operation_id: string;
  action: string;
  /** `prepared` is under way, or was when its server died. Like `unknown`, it is never run again. */
  state: 'prepared' | 'succeeded' | 'failed' | 'unknown';
  args: Record<string, unknown>;
  result: Record<string, unknown> | null;
  created_at: string;
  updated_at: string;
}

type Row = Omit<Operation, 'args' | 'result'> & { args: string; result: string | null };

const columns = 'request_id, operation_id, action, state, args, result, created_at, updated_at';

/** The same for the same call, in whatever order its fields came. */
export function fingerprintOf(action: string, args: object): string {
  const sorted = (_name: string, value: unknown) =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return sha256(JSON.stringify({ action, args }, sorted));
}

export function requestIdConflict(requestId: string): HapiFailure {
  const message = `The request_id ${requestId} was already used for a different call. Give new work a new one.`;
  return new HapiFailure('REQUEST_ID_CONFLICT', message);
}

/** Takes a request id for good. Of several processes that try at once, one gets `duplicate: false`. */
export function claimOperation(
  ledger: Ledger,
  call: { requestId: string; action: string; fingerprint: string; args: object },
  mostOperations: number,
): { operation: Operation; duplicate: boolean } {
  const { db, scope } = ledger;
  const { requestId, action, fingerprint, args } = call;
  const claim = () => {
    const known = db
      .prepare('SELECT operation_id, fingerprint FROM operations WHERE scope = ? AND request_id = ?')
      .get(scope, requestId) as { operation_id: string; fingerprint: string } | undefined;
    if (known && known.fingerprint !== fingerprint) throw requestIdConflict(requestId);
    if (known) return { operation: findOperation(ledger, known.operation_id), duplicate: true };

    const count = db.prepare('SELECT count(*) FROM operations WHERE scope = ?').pluck().get(scope) as number;
    if (count >= mostOperations) {
      const message = `The ledger holds ${count} operations, and forgets none. Raise max_operations in the policy file.`;
      throw new HapiFailure('LEDGER_LIMIT', message);
    }
    const [id, now] = [randomUUID(), new Date().toISOString()];
    db.prepare(
      `INSERT INTO operations (scope, fingerprint, ${columns}) VALUES (?, ?, ?, ?, ?, 'prepared', ?, NULL, ?, ?)`,
    ).run(scope, fingerprint, requestId, id, action, JSON.stringify(args), now, now);
    return { operation: findOperation(ledger, id), duplicate: false };
  };
  return db.transaction(claim).immediate();
}

export function finalizeOperation({ db, scope }: Ledger, id: string, state: Operation['state'], result: object): void {
  db.prepare('UPDATE operations SET state = ?, result = ?, updated_at = ? WHERE scope = ? AND operation_id = ?').run(
    state,
    JSON.stringify(result),
    new Date().toISOString(),
    scope,
    id,
  );
}

/** By its own id, or else by its request's. */
export function findOperation({ db, scope }: Ledger, id: string): Operation {
  const by = (column: string) =>
    db.prepare(`SELECT ${columns} FROM operations WHERE scope = ? AND ${column} = ?`).get(scope, id) as Row | undefined;
  const row = by('operation_id') ?? by('request_id');
  if (row) return fromRow(row);
  throw new HapiFailure('OPERATION_NOT_FOUND', `No operation or request has the id ${id} under this Hub and token.`);
}

export function newestOperations({ db, scope }: Ledger, limit: number): Operation[] {
  const sql = `SELECT ${columns} FROM operations WHERE scope = ? ORDER BY created_at DESC, rowid DESC LIMIT ?`;
  return (db.prepare(sql).all(scope, limit) as Row[]).map(fromRow);
}

function fromRow(row: Row): Operation {
  return { ...row, args: JSON.parse(row.args), result: JSON.parse(row.result ?? 'null') };
}
