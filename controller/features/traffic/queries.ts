import type { TrafficCollection, TrafficItem } from '../../contract/traffic.ts';
import type { Store } from '../../store/store.ts';

/** A place in one server's access log. */
export interface LogCursor {
  /** The newest rotated file that has been read to its end. The place is in the file that follows it. */
  after: string;
  offset: number;
  /** A hash of the bytes just before `offset`, which shows whether it is still the same file. */
  anchor: string;
}

/** Times are in milliseconds, by this computer's clock. */
export interface TrafficProgress {
  server: string;
  cursor: LogCursor;
  /** The place in the log was lost, so lines are passed over until one is newer than `lastStamp`. */
  seeking: boolean;
  /** The time in the last line that was counted, exactly as the server wrote it. */
  lastStamp: number;
  lastLineAt: number | null;
  /** What has been counted, but for the gaps. */
  counted: { from: number; to: number } | null;
  gaps: { from: number; to: number }[];
  state: TrafficCollection['state'];
  detail: string | null;
}

export type Span = 'hour' | 'day';

export interface StoredTally {
  counts: Record<'requests' | 'views' | 'visitors' | 'errors' | 'errorVisitors' | 'bots', number>;
  /** How many requests took each step of the latency scale. */
  latency: Record<number, number>;
  lists: Record<'pages' | 'errors' | 'bots', TrafficItem[]>;
  partial: boolean;
}

export function findTrafficProgress(store: Store, applicationId: string): TrafficProgress | undefined {
  const sql = 'SELECT progress FROM trafficProgress WHERE applicationId = ?';
  const row = store.get<{ progress: string }>(sql, applicationId);
  return row && JSON.parse(row.progress);
}

export function saveTrafficProgress(store: Store, applicationId: string, progress: TrafficProgress): void {
  const sql = 'REPLACE INTO trafficProgress (applicationId, progress) VALUES (?, ?)';
  store.run(sql, applicationId, JSON.stringify(progress));
}

/** Those that begin at `from` or later, and before `to`. */
export function listTallies(
  store: Store,
  applicationId: string,
  span: Span,
  from: number,
  to: number,
): { at: number; tally: StoredTally }[] {
  const sql = 'SELECT at, tally FROM trafficTallies WHERE applicationId = ? AND span = ? AND at >= ? AND at < ?';
  return store
    .all<{ at: number; tally: string }>(sql, applicationId, span, from, to)
    .map(({ at, tally }) => ({ at, tally: JSON.parse(tally) }));
}

export function saveTally(store: Store, applicationId: string, span: Span, at: number, tally: StoredTally): void {
  const sql = 'REPLACE INTO trafficTallies (applicationId, span, at, tally) VALUES (?, ?, ?, ?)';
  store.run(sql, applicationId, span, at, JSON.stringify(tally));
}

export function deleteTalliesBefore(store: Store, applicationId: string, span: Span, at: number): void {
  store.run('DELETE FROM trafficTallies WHERE applicationId = ? AND span = ? AND at < ?', applicationId, span, at);
}
