/**
 * What a conversation writes to the ledger. Each function is called inside the transaction of its change.
 * An event uses only what it really rested on, because the report reads every link as evidence.
 */

import type { Decision } from '../contract/inputs.ts';
import type { KindFields, Topic } from '../contract/ledger.ts';
import { clipped } from '../contract/text.ts';
import { modeLabels, type Origin } from '../contract/wire.ts';
import { type Cause, findEvent, logEvent, outcomeOf } from '../ledger/history/log.ts';
import { endLapsedBypasses } from '../ledger/history/settings.ts';
import type { Chat } from '../store/conversations.ts';
import { type Execution, executionAt, executionsOfOperation } from '../store/executions.ts';
import type { Ending, Operation } from '../store/operations.ts';
import { type Request, requestsOfOperation } from '../store/requests.ts';
import { stepsOfOperation } from '../store/steps.ts';
import type { Store } from '../store/store.ts';
import type { Services } from './command.ts';
import { findCommand } from './command.ts';

const senders: Record<Origin, string> = {
  owner: 'The owner',
  cli: 'An agent, through the CLI,',
  mcp: 'An agent, through MCP,',
  hallvi: 'Hallvi',
};

const subjectOf = ({ chatId }: Chat, requestKey: string) => `${chatId} ${requestKey}`;

/** A request is a wake-up, so it starts a session. Its operation's events belong to that one. */
export function logRequest(
  store: Store,
  chat: Chat,
  { requestKey, origin, text }: Pick<Request, 'requestKey' | 'origin' | 'text'>,
  causes: Cause[],
): void {
  logEvent(store, chat.applicationId, {
    kind: 'observe',
    topic: 'request',
    subject: subjectOf(chat, requestKey),
    session: requestKey,
    summary: `${senders[origin]} asked: ${text}`,
    causes,
  });
}

export function logDropped(store: Store, chat: Chat, { requestKey }: Request): void {
  const subject = subjectOf(chat, requestKey);
  logEvent(store, chat.applicationId, {
    kind: 'observe',
    topic: 'ending',
    subject,
    summary: 'The owner pressed Stop, so the request was dropped before it began.',
    causes: [findEvent(store, chat.applicationId, 'request', subject)],
  });
}

export function requestEvents(store: Store, operation: Operation): Cause[] {
  return requestsOfOperation(store, operation.seq).map(({ requestKey }) =>
    findEvent(store, operation.applicationId, 'request', subjectOf(operation, requestKey)),
  );
}

/**
 * The operation's requests, and what Pi had newly read when it last replied. The calls of one reply were planned
 * together, so none of them rests on another's result.
 */
export function groundsOf(store: Store, operation: Operation): Cause[] {
  const steps = stepsOfOperation(store, operation.seq, 50);
  const replies = steps.flatMap((step, at) => (step.kind === 'reply' ? [at] : []));
  const read = steps.slice(replies.at(-2) ?? 0, replies.at(-1) ?? 0).flatMap((step) => {
    if (step.kind !== 'call') return [];
    const { id, applicationId, status } = executionAt(store, step.executionSeq);
    // Records that a call fetched reach Pi only with its result.
    const recall = status === 'succeeded' ? findEvent(store, applicationId, 'recall', id) : undefined;
    return [findEvent(store, applicationId, 'result', id), recall];
  });
  return [...requestEvents(store, operation), ...read];
}

/** A call that waits has only been asked for. It becomes an execution with the owner's approval. */
export function logCall(services: Services, operation: Operation, execution: Execution, allowed: boolean): void {
  const { store } = services;
  const { applicationId, id, number, tool, waitReason, mode } = execution;
  // A lapse is logged first, so that this event links to the mode that holds now.
  endLapsedBypasses(store);
  const causes = groundsOf(store, operation);
  const settings: Topic[] = number === null ? [] : ['mode', ...(findCommand(services, tool)?.usesSettings ?? [])];
  if (allowed) settings.push('exception');
  causes.push(...settings.map((topic) => findEvent(store, applicationId, topic, '')));
  const call = describeCall(services, execution);

  if (waitReason !== null) {
    const summary = `Asked the owner to approve: ${call} · ${waitReason}`;
    const act = actOf('communication');
    logEvent(store, applicationId, { ...act, topic: 'approval', subject: id, summary, causes });
  } else {
    const because = allowed ? ', since the owner allows this exact command' : '';
    const summary = number === null ? call : `${call} · Ran unasked in ${modeLabels[mode]}${because}.`;
    const act = actOf(number === null ? 'preparation' : 'execution');
    logEvent(store, applicationId, { ...act, topic: 'execution', subject: id, summary, causes });
  }
}

/** A decision is new input from the owner. As an outcome, every approval would count as Pi learning from one. */
export function logDecision(services: Services, execution: Execution, { approved, note }: Decision): void {
  const { store, vault } = services;
  const { applicationId, id: subject, intent } = execution;
  logEvent(store, applicationId, {
    kind: 'observe',
    topic: 'decision',
    subject,
    summary: `The owner ${approved ? 'approved' : 'declined'}: ${intent}${note ? ` · Their note: ${vault.redact(note)}` : ''}`,
    causes: [findEvent(store, applicationId, 'approval', subject)],
  });
  if (!approved) return;
  logEvent(store, applicationId, {
    ...actOf('execution'),
    topic: 'execution',
    subject,
    summary: describeCall(services, execution),
    causes: [findEvent(store, applicationId, 'decision', subject)],
  });
}

/** For a call that never ran, this is the outcome of asking. */
export function logResult(store: Store, { applicationId, id, intent, status, summary }: Execution): void {
  const find = (topic: Parameters<typeof findEvent>[2]) => findEvent(store, applicationId, topic, id);
  const ran = find('execution');
  const act = ran ?? find('approval');
  logEvent(store, applicationId, {
    ...outcomeOf(act),
    topic: 'result',
    subject: id,
    summary: `${status[0]?.toUpperCase()}${status.slice(1)}: ${intent} · ${summary}`,
    causes: [act, ran ? find('release') : find('decision')],
  });
}

/** `failure` is redacted. A built-in command ends as its call did, which the call's result has said already. */
export function logEnding(store: Store, operation: Operation, { status, answer, failure }: Ending): void {
  const [lastCall] = executionsOfOperation(store, operation.seq, 1);
  if (lastCall?.toolCallId === null) return;
  const shared = { topic: 'ending', subject: subjectOf(operation, operation.id) } as const;
  if (status === 'completed') {
    const act = actOf('communication');
    const causes = groundsOf(store, operation);
    logEvent(store, operation.applicationId, { ...act, ...shared, summary: `Pi answered: ${answer}`, causes });
    return;
  }
  logEvent(store, operation.applicationId, {
    ...shared,
    kind: 'observe',
    summary: status === 'aborted' ? 'The owner pressed Stop, which ended the work.' : `The request failed. ${failure}`,
    causes: requestEvents(store, operation),
  });
}

/** Pi never starts work itself. What Hallvi sends it, such as an incident, the owner has asked for in a setting. */
function actOf(form: 'communication' | 'preparation' | 'execution'): KindFields {
  return { kind: 'act', trigger: 'request', form };
}

function describeCall({ vault }: Services, { intent, target, input }: Execution): string {
  const { command } = (JSON.parse(input) ?? {}) as { command?: unknown };
  const shown = typeof command === 'string' && `$ ${clipped(command, 500)}`;
  return [intent, target && vault.redact(target), shown].filter(Boolean).join(' · ');
}
