/** An application's history, for the owner. Every read goes by an index, a batch at a time. */
import { setImmediate as pause } from 'node:timers/promises';
import type { HistoryEvent, HistoryPage, Topic } from '../../contract/ledger.ts';
import { limits } from '../../contract/limits.ts';
import type { Store } from '../../store/store.ts';
import { batchRows, type EventRow, eventOf, seqOf } from '../events.ts';

export interface HistoryFilter {
  topic?: Topic;
  /** An event matches when it holds every word. */
  search: string;
  /** More text to search with an event's summary. */
  textOf?(event: Subject): string;
}

/** What an event is about. Both are null for one that Hallvi did not write. */
export interface Subject {
  topic: Topic | null;
  subject: string | null;
}

type Row = EventRow & Subject;

/** A search reads calls' whole outputs, so it lets other work run after this many events. */
const searchedRows = 200;

const historyEventOf = (row: Row): HistoryEvent => ({ ...eventOf(row), topic: row.topic });

export function eventAt(store: Store, applicationId: string, seq: number): HistoryEvent | undefined {
  const sql = 'SELECT events.*, topic FROM events LEFT JOIN eventSubjects USING (seq) WHERE seq = ? AND agent = ?';
  const row = store.get<Row>(sql, seq, applicationId);
  return row && historyEventOf(row);
}

export function subjectOfEvent(store: Store, id: string): Subject | undefined {
  return store.get('SELECT topic, subject FROM eventSubjects WHERE seq = ?', seqOf(id));
}

export async function historyPage(
  store: Store,
  applicationId: string,
  { topic, search, textOf, before = Number.MAX_SAFE_INTEGER }: HistoryFilter & { before?: number },
): Promise<Omit<HistoryPage, 'calls'>> {
  const matches = matcherOf(search, textOf);
  const size = search.trim() ? searchedRows : limits.historyEvents + 1;
  const found: HistoryEvent[] = [];
  for (let searched = 0, from = before; ; await pause()) {
    const rows = readRows(store, { applicationId, topic, from, size }, 'DESC');
    found.push(...rows.filter(matches).map(historyEventOf));
    const events = found.slice(0, limits.historyEvents);
    if (found.length > events.length) return { events, older: seqOf(events.at(-1)?.id ?? '') };
    const last = rows[size - 1];
    searched += size;
    if (!last || searched >= limits.historySearchedEvents) return { events, older: last?.seq ?? null };
    from = last.seq;
  }
}

/** All that matches, oldest first, with a pause after each batch. */
export async function* wholeHistory(
  store: Store,
  applicationId: string,
  { topic, search, textOf }: HistoryFilter,
  signal: AbortSignal,
): AsyncGenerator<HistoryEvent[]> {
  const matches = matcherOf(search, textOf);
  const size = search.trim() ? searchedRows : batchRows;
  for (let from: number | undefined = 0; from !== undefined; await pause()) {
    signal.throwIfAborted();
    const rows: Row[] = readRows(store, { applicationId, topic, from, size }, 'ASC');
    from = rows[size - 1]?.seq;
    yield rows.filter(matches).map(historyEventOf);
  }
}

function readRows(
  store: Store,
  range: { applicationId: string; topic: Topic | undefined; from: number; size: number },
  order: 'ASC' | 'DESC',
): Row[] {
  const beyond = order === 'ASC' ? '>' : '<';
  const sql = range.topic
    ? `SELECT events.*, topic, subject FROM eventSubjects INDEXED BY eventsOfTopic CROSS JOIN events USING (seq)
       WHERE applicationId = @applicationId AND topic = @topic AND eventSubjects.seq ${beyond} @from
       ORDER BY eventSubjects.seq ${order} LIMIT @size`
    : `SELECT events.*, topic, subject FROM events INDEXED BY events_agent LEFT JOIN eventSubjects USING (seq)
       WHERE agent = @applicationId AND events.seq ${beyond} @from ORDER BY events.seq ${order} LIMIT @size`;
  return store.all(sql, range);
}

export const folded = (text: string): string => text.normalize().toLowerCase();
export const wordsOf = (search: string): string[] => folded(search).split(/\s+/).filter(Boolean);

function matcherOf(search: string, textOf: HistoryFilter['textOf']): (row: Row) => boolean {
  const words = wordsOf(search);
  if (words.length === 0) return () => true;
  return (row) => {
    const text = folded(`${row.summary}\n${textOf?.(row) ?? ''}`);
    return words.every((word) => text.includes(word) || word === row.session || seqOf(word) === row.seq);
  };
}
