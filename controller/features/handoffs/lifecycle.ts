/** A handoff is opened by Pi's call, and closed by the owner alone. */
import type { Handoff, HandoffDecision } from '../../contract/handoffs.ts';
import { Refusal } from '../../contract/refusal.ts';
import { findEvent, logEvent, outcomeOf } from '../../ledger/history/log.ts';
import { now } from '../../store/store.ts';
import type { HubServices } from './connection.ts';
import { addHandoff, changeHandoff } from './queries.ts';
import { startingState } from './send.ts';

export type NewHandoff = Pick<Handoff, 'id' | 'title' | 'criteria' | 'text' | 'recipient'>;

export function openHandoff(
  { store }: HubServices,
  fields: NewHandoff & Pick<Handoff, 'applicationId' | 'executionId'>,
): void {
  const { id, applicationId, executionId, title, criteria, recipient } = fields;
  const state = recipient ? startingState(recipient) : { delivery: 'by-hand' as const, problem: null };
  const nothingYet = { sessionId: null, sighting: null, claim: null, decision: null };
  const to = recipient ? `for ${recipient.agent} on ${recipient.machineName}` : 'as text to copy';
  store.write(() => {
    addHandoff(store, { ...fields, ...state, ...nothingYet, createdAt: now() });
    logEvent(store, applicationId, {
      kind: 'observe',
      topic: 'handoff',
      subject: id,
      summary: `Opened a handoff ${to}: ${title} · Accept when: ${criteria.join('; ')}`,
      causes: [findEvent(store, applicationId, 'execution', executionId)],
    });
  });
}

/** The first decision stands. The agent's session is left as it is. */
export function decideHandoff(
  { store, vault }: HubServices,
  handoff: Handoff,
  { verdict, note: written }: HandoffDecision,
): void {
  const { id, applicationId, executionId, title, decision } = handoff;
  if (decision) throw new Refusal(409, `This handoff was already ${decision.verdict}. The first decision stands.`);
  const note = written && vault.redact(written);
  store.write(() => {
    changeHandoff(store, id, { decision: { verdict, note, at: now() } });
    const act = findEvent(store, applicationId, 'execution', executionId);
    logEvent(store, applicationId, {
      ...outcomeOf(act),
      topic: 'verdict',
      subject: id,
      summary: `The owner ${verdict} the ${verdict === 'closed' ? 'handoff, with no verdict on' : 'work on'}: ${title}${note ? ` · Their note: ${note}` : ''}`,
      causes: [act, findEvent(store, applicationId, 'handoff', id)],
    });
  });
}
