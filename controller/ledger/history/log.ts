/** Hallvi's own events. An application's trace has its id as the agent, so a renaming does not split it. */
import type { KindFields, LedgerEvent, Topic } from '../../contract/ledger.ts';
import { limits } from '../../contract/limits.ts';
import { clipped } from '../../contract/text.ts';
import type { Store } from '../../store/store.ts';
import { appendEvent } from '../append.ts';
import { type EventRow, eventOf, seqOf } from '../events.ts';

/** What `findEvent` gave. Work from before the ledger has no event, and nothing is made up for it. */
export type Cause = LedgerEvent | undefined;

export type Happening = KindFields & {
  topic: Topic;
  /** The id by which `findEvent` finds it: that of its request, execution, record and so on. */
  subject: string;
  /** Redacted. It may have any length. */
  summary: string;
  causes: Cause[];
  /** The wake-up that it belongs to. Default: that of its first cause, or none. */
  session?: string;
  /** For a change that the caller has checked is new, and whose words may be those of the last. */
  mayRepeat?: boolean;
};

const summaryCharacters = 1_000;

/**
 * Call it inside the `store.write` that makes the change. It is never refused, so it cannot fail that change.
 * It adds nothing when the subject's latest event says the same for the same causes, so a step may safely run again.
 */
export function logEvent(store: Store, applicationId: string, happening: Happening): void {
  const { topic, subject, causes, session, mayRepeat, ...fields } = happening;
  const known = causes.filter((cause) => cause !== undefined);
  const uses = [...new Set(known.map(({ id }) => id))].slice(0, limits.eventUses);
  const whole = fields.summary.replace(/[\s\u0085]+/g, ' ').trim() || topic;
  const summary = clipped(whole, summaryCharacters);
  const latest = findEvent(store, applicationId, topic, subject);
  if (!mayRepeat && latest?.summary === summary && latest.uses.join() === uses.join()) return;

  store.write(() => {
    const { id } = appendEvent(store, {
      ...fields,
      agent: applicationId,
      session: session ?? known[0]?.session ?? '',
      summary,
      uses,
      client: 'hallvi',
    });
    const sql = 'INSERT INTO eventSubjects (seq, applicationId, topic, subject) VALUES (?, ?, ?, ?)';
    store.run(sql, seqOf(id), applicationId, topic, subject);
    for (const used of uses)
      store.run('INSERT INTO eventEffects (cause, effect) VALUES (?, ?)', seqOf(used), seqOf(id));
  });
}

/** The latest event about a subject. */
export function findEvent(store: Store, applicationId: string, topic: Topic, subject: string): Cause {
  const row = store.get<EventRow>(
    `SELECT events.* FROM eventSubjects INDEXED BY eventsOfSubject CROSS JOIN events USING (seq)
     WHERE applicationId = ? AND topic = ? AND subject = ? AND agent = applicationId ORDER BY eventSubjects.seq DESC LIMIT 1`,
    ...[applicationId, topic, subject],
  );
  return row && eventOf(row);
}

/** How `act` went. Where the act has no event, it is only something observed. */
export function outcomeOf(act: Cause): KindFields {
  return act?.kind === 'act' ? { kind: 'outcome', about: act.id } : { kind: 'observe' };
}
