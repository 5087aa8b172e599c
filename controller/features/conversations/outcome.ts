import { limits } from '../../contract/limits.ts';
import { Refusal } from '../../contract/refusal.ts';
import { head } from '../../contract/text.ts';
import type { Attention, Outcome, RequestStatus } from '../../contract/wire.ts';
import { cardsOfOperation } from '../../store/cards.ts';
import type { Chat } from '../../store/conversations.ts';
import { countExecutionsOfOperation, executionsOfOperation } from '../../store/executions.ts';
import { type Operation, operationAt, usageOf } from '../../store/operations.ts';
import { findRequest, type Request, requestsOfOperation } from '../../store/requests.ts';
import type { Backend } from '../feature.ts';
import { approvalAttention, inputAttention, interruptedAttention, waitingCall } from './attention.ts';
import { evidence } from './evidence.ts';

export function outcome(backend: Backend, chat: Chat, requestKey: string): Outcome {
  const { store } = backend;
  const request = findRequest(store, chat, requestKey);
  if (!request) throw new Refusal(404, 'This controller has no request under that key.', { missing: 'request' });
  const operation = request.operationSeq === null ? null : operationAt(store, request.operationSeq);
  const calls = operation ? executionsOfOperation(store, operation.seq, limits.evidenceCalls) : [];
  const direct = calls.find(({ toolCallId }) => toolCallId === null);
  // What a refused call keeps is for the screens, and not in the shape that its command declares.
  const wasRefused = direct?.status === 'failed' && direct.number === null;
  const { status, attention } = requestStatus(backend, chat, request, operation);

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
    evidence: calls.map((call) => evidence(backend, call)),
    evidenceOmitted: operation ? countExecutionsOfOperation(store, operation.seq) - calls.length : 0,
    followUpRequestKey:
      operation &&
      (cardsOfOperation(store, operation.seq).findLast((card) => card.followUpRequestKey)?.followUpRequestKey ?? null),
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
  if (backend.operator.status(chat) === 'interrupted')
    return { status: 'interrupted', attention: interruptedAttention(chat) };
  if (!operation) return { status: 'queued' };
  const waiting = waitingCall(backend, chat);
  return waiting ? { status: 'waiting-for-approval', attention: approvalAttention(waiting) } : { status: 'working' };
}
