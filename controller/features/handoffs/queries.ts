import type { Handoff } from '../../contract/handoffs.ts';
import { limits } from '../../contract/limits.ts';
import type { Store } from '../../store/store.ts';

type Row = Record<keyof Handoff, string | null> & { seq: number };

const jsonColumns = ['decision', 'recipient', 'sighting', 'claim', 'criteria'] as const;

function fromRow({ seq: _, ...row }: Row): Handoff {
  const parsed = jsonColumns.map((column) => [column, JSON.parse(row[column] ?? 'null')]);
  return { ...row, ...Object.fromEntries(parsed) };
}

function toRow(handoff: Handoff): Omit<Row, 'seq'> {
  const written = jsonColumns.map((column) => [column, handoff[column] && JSON.stringify(handoff[column])]);
  return { ...handoff, ...Object.fromEntries(written) };
}

export function addHandoff(store: Store, handoff: Handoff): void {
  store.run(
    `INSERT INTO handoffs (id, applicationId, executionId, title, sessionId, delivery, problem, createdAt, decision,
       recipient, sighting, claim, criteria, text)
     VALUES (@id, @applicationId, @executionId, @title, @sessionId, @delivery, @problem, @createdAt, @decision,
       @recipient, @sighting, @claim, @criteria, @text)`,
    toRow(handoff),
  );
  store.announce({ topic: 'application', applicationId: handoff.applicationId });
}

export type HandoffChange = Partial<
  Pick<Handoff, 'sessionId' | 'delivery' | 'problem' | 'decision' | 'sighting' | 'claim'>
>;

/** Does nothing to a handoff that went with its application. */
export function changeHandoff(store: Store, id: string, change: HandoffChange): void {
  const handoff = findHandoff(store, id);
  if (!handoff) return;
  store.run(
    `UPDATE handoffs SET sessionId = @sessionId, delivery = @delivery, problem = @problem, decision = @decision,
       sighting = @sighting, claim = @claim WHERE id = @id`,
    toRow({ ...handoff, ...change }),
  );
  store.announce({ topic: 'application', applicationId: handoff.applicationId });
}

export function findHandoff(store: Store, id: string): Handoff | undefined {
  const row = store.get<Row>('SELECT * FROM handoffs WHERE id = ?', id);
  return row && fromRow(row);
}

/** Newest first. */
export function openHandoffs(store: Store, applicationId: string): Handoff[] {
  const sql = 'SELECT * FROM handoffs WHERE applicationId = ? AND decision IS NULL ORDER BY seq DESC';
  return store.all<Row>(sql, applicationId).map(fromRow);
}

/** The open ones, then the newest of the rest. */
export function listHandoffs(store: Store, applicationId: string): Handoff[] {
  const sql = 'SELECT * FROM handoffs WHERE applicationId = ? AND decision IS NOT NULL ORDER BY seq DESC LIMIT ?';
  const decided = store.all<Row>(sql, applicationId, limits.listedHandoffs).map(fromRow);
  return [...openHandoffs(store, applicationId), ...decided];
}

/** The open handoffs, of every application, whose text may have reached a session on this Hub. */
export function handoffsToWatch(store: Store, hubUrl: string): string[] {
  const sql = `SELECT id FROM handoffs INDEXED BY openHandoffs WHERE decision IS NULL
    AND sessionId IS NOT NULL AND delivery != 'not-sent'
    AND recipient ->> 'hubUrl' = ? AND sighting ->> 'activity' IS NOT 'gone'`;
  return store.all<{ id: string }>(sql, hubUrl).map(({ id }) => id);
}
