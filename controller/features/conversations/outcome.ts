import { limits } from '../../contract/limits.ts';
import { Refusal } from '../../contract/refusal.ts';
import { clipped, head } from '../../contract/text.ts';
import type { Attention, Outcome, RequestStatus } from '../../contract/wire.ts';
import { describeCard } from '../../operator/cards.ts';
import { findCommand } from '../../operator/command.ts';
import { cardsOfOperation } from '../../store/cards.ts';
import type { Chat } from '../../store/conversations.ts';
import { countExecutionsOfOperation, executionsOfOperation } from '../../store/executions.ts';
import { findOpenOperation, type Operation, operationAt, usageOf } from '../../store/operations.ts';
import { findRequest, queuedRequests, type Request, requestsOfOperation } from '../../store/requests.ts';
import type { Backend } from '../feature.ts';
import { guardReportOf } from '../guard/report.ts';
import { deploymentOfCall, findGuarded } from '../releases/queries.ts';
import { approvalAttention, inputAttention, interruptedAttention, waitingCall, waitingCalls } from './attention.ts';
import { evidence } from './evidence.ts';

export function outcome(backend: Backend, chat: Chat, requestKey: string): Outcome {
  const { store } = backend;
  const request = findRequest(store, chat, requestKey);
  if (!request) throw new Refusal(404, 'This controller has no request under that key.', { missing: 'request' });
  const operation = request.operationSeq === null ? null : operationAt(store, request.operationSeq);
  const calls = operation ? executionsOfOperation(store, operation.seq, limits.evidenceCalls) : [];
  const direct = calls.findLast(({ toolCallId }) => toolCallId === null);
  // What a refused call keeps is for the screens, and not in the shape that its command declares.
  const wasRefused = direct?.status === 'failed' && direct.number === null;
  const { status, attention } = requestStatus(backend, chat, request, operation);
  const cards = operation ? cardsOfOperation(store, operation.seq) : [];
  const dismissed = cards.filter((card) => card.dismissed).map(describeCard);
  const release = calls.findLast(({ tool, finishedAt }) => finishedAt && findCommand(backend, tool)?.disrupts);
  const guard = release && guardReportOf(store, findGuarded(store, chat.applicationId, { executionId: release.id }));
  const cutShort =
    release?.status === 'interrupted' ? deploymentOfCall(store, chat.applicationId, release.id) : undefined;

  return {
    applicationId: chat.applicationId,
    chatId: chat.chatId,
    requestKey,
    status,
    operation: operation && {
      id: operation.id,
      status: operation.status,
      startedAt: operation.startedAt,
      endedAt: operation.endedAt,
      requestKeys: requestsOfOperation(store, operation.seq).map((taken) => taken.requestKey),
      usage: usageOf(operation),
    },
    answer: operation?.answer ? head(operation.answer, limits.answerCharacters) : null,
    answerTruncated: (operation?.answer?.length ?? 0) > limits.answerCharacters,
    ...(direct?.result && !wasRefused && { result: JSON.parse(direct.result) }),
    failure: operation?.failure ?? null,
    attention: attention ?? null,
    ...(status === 'queued' && { behind: behind(backend, chat, request) }),
    ...(dismissed.length > 0 && { dismissed }),
    ...(guard && { guard }),
    ...(cutShort?.result === 'live' && { wentLive: cutShort.release.number }),
    evidence: calls.map((call) => evidence(backend, call)),
    evidenceOmitted: operation ? countExecutionsOfOperation(store, operation.seq) - calls.length : 0,
    followUpRequestKey: cards.findLast((card) => card.followUpRequestKey)?.followUpRequestKey ?? null,
  };
}

/** Nothing in the moment between two operations. */
function behind(backend: Backend, chat: Chat, { seq }: Request): Outcome['behind'] {
  const { store } = backend;
  const operation = findOpenOperation(store, chat);
  const [first] = operation ? requestsOfOperation(store, operation.seq) : [];
  if (!operation || !first) return undefined;
  return {
    requestKey: first.requestKey,
    text: clipped(first.text, 200),
    status: requestStatus(backend, chat, first, operation).status,
    queuedBefore: queuedRequests(store, chat).filter((other) => other.seq < seq).length,
  };
}

/** A request's status, derived from stored rows and from whether anyone is driving its conversation. */
export function requestStatus(
  backend: Backend,
  chat: Chat,
  request: Request,
  operation: Operation | null,
): { status: RequestStatus; attention?: Attention } {
  if (request.droppedAt || operation?.status === 'aborted') return { status: 'cancelled' };
  if (operation?.status === 'failed') return { status: 'failed' };
  if (operation?.status === 'completed') {
    const cards = cardsOfOperation(backend.store, operation.seq).filter((card) => !card.closedAt);
    return cards.length > 0
      ? { status: 'waiting-for-input', attention: inputAttention(backend, chat, cards) }
      : { status: 'completed' };
  }
  if (operation?.lane !== 'beside' && backend.operator.status(chat) === 'interrupted')
    return { status: 'interrupted', attention: interruptedAttention(chat) };
  if (!operation) {
    const first = waitingCall(backend, chat);
    if (!first) return { status: 'queued' };
    const attention = approvalAttention(first);
    return {
      status: 'queued',
      attention: { ...attention, reason: `It is queued behind a call that waits for approval: ${attention.reason}` },
    };
  }
  const waiting = waitingCalls(backend, chat).find(({ operationSeq }) => operationSeq === operation.seq);
  return waiting ? { status: 'waiting-for-approval', attention: approvalAttention(waiting) } : { status: 'working' };
}
