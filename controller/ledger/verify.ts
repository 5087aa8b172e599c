import { hashOf, type Link } from './chain.ts';
import { batchRows, type EventRow, idOf } from './events.ts';
import { type Handle, hasTable } from './handle.ts';

export interface Verdict {
  /** The events that match the chain, up to the first problem. */
  verified: number;
  /** Those of them that another program wrote, and that were chained afterwards. */
  adopted: number;
  /** Events after the chain's end, of which it says nothing. */
  unchained: number;
  /** The last verified event and its hash. */
  head: { id: string; hash: string } | null;
  problem: { id: string | null; kind: 'altered' | 'missing' | 'foreign' | 'rewritten' } | null;
}

export interface Expectations {
  /** No other program has a right to append, so an event that was not chained as it was written is a problem. */
  soleWriter: boolean;
  /** A hash that an earlier verdict gave, which the chain must still pass through. */
  hash?: string;
}

/** Others may append or chain meanwhile. It judges the events and links that were there when it began. */
export function verifyChain(ledger: Handle, expected: Expectations): Verdict {
  const verdict: Verdict = { verified: 0, adopted: 0, unchained: 0, head: null, problem: null };
  const failed = (kind: NonNullable<Verdict['problem']>['kind'], seq?: number): Verdict => ({
    ...verdict,
    problem: { id: seq === undefined ? null : idOf(seq), kind },
  });
  const { end, chainEnd } = endsOf(ledger);
  const nextLink = (after: number) =>
    after < chainEnd
      ? ledger.get<Link>('SELECT * FROM event_chain WHERE seq > ? ORDER BY seq LIMIT 1', after)
      : undefined;
  let passedExpected = expected.hash === undefined;
  let last = 0;

  for (const row of everyRow(ledger, end)) {
    const link = nextLink(last);
    if (row.seq < 1) return failed('foreign', row.seq);
    if (link && link.seq < row.seq) return failed('missing', link.seq);
    const foreign = link?.seq !== row.seq || link.adopted !== 0;
    const matches = link?.hash === hashOf(verdict.head?.hash ?? '', link?.adopted ?? 0, row);
    // A gap that was there before the chain came is no fault.
    const gapIsOlder = !expected.soleWriter && foreign && (matches || !link);
    if (row.seq > last + 1 && !gapIsOlder) return failed('missing', last + 1);
    if (link && !matches) return failed('altered', row.seq);
    if (foreign && expected.soleWriter) return failed('foreign', row.seq);
    last = row.seq;
    if (!link) verdict.unchained++;
    else {
      verdict.verified++;
      verdict.adopted += link.adopted;
      verdict.head = { id: idOf(row.seq), hash: link.hash };
      passedExpected ||= link.hash === expected.hash;
    }
  }
  if (end > last) return failed('missing', last + 1);
  return passedExpected ? verdict : failed('rewritten');
}

function* everyRow(ledger: Handle, end: number): Generator<EventRow> {
  for (let after: number | undefined = -Infinity; after !== undefined; ) {
    const rows: EventRow[] = ledger.all(
      `SELECT * FROM events WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ${batchRows}`,
      after,
      end,
    );
    yield* rows;
    after = rows[batchRows - 1]?.seq;
  }
}

/** The highest number ever given and the chain's last, in one statement so that both are of the same moment. */
function endsOf(ledger: Handle): { end: number; chainEnd: number } {
  const highest = (table: string, where = '') =>
    hasTable(ledger, table) ? `(SELECT coalesce(max(seq), 0) FROM ${table} ${where})` : '0';
  const [events, chain, given] = [
    highest('events'),
    highest('event_chain'),
    highest('sqlite_sequence', `WHERE name = 'events'`),
  ];
  return (
    ledger.get(`SELECT max(${events}, ${chain}, ${given}) AS end, ${chain} AS chainEnd`) ?? { end: 0, chainEnd: 0 }
  );
}
