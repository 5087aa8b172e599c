import { limits } from '../../contract/limits.ts';
import { replyText } from '../../contract/reply.ts';
import { head, tail } from '../../contract/text.ts';
import type { ChatSnapshot, RequestStatus } from '../../contract/wire.ts';
import type { Chat } from '../../store/conversations.ts';
import { executionAt } from '../../store/executions.ts';
import { type Operation, operationAt } from '../../store/operations.ts';
import { recordsOfOperation } from '../../store/records.ts';
import { latestRequests } from '../../store/requests.ts';
import { stepsOfOperation } from '../../store/steps.ts';
import { recordItem } from '../applications/views.ts';
import type { Backend } from '../feature.ts';
import { waitingFor } from './attention.ts';
import { commandOf, evidence } from './evidence.ts';
import { requestStatus } from './outcome.ts';

const stepsPerReply = 100;
/** Enough to count the steps that are left out, at ten to each of an operation's turns. */
const stepsRead = limits.turnsPerOperation * 10;

/** A conversation's latest requests, in the shape that the published MCP adapter reads. An operation is one reply. */
export function chatSnapshot(backend: Backend, chat: Chat, requestCount: number): ChatSnapshot {
  const { store, operator } = backend;
  const requests = latestRequests(store, chat, requestCount);
  const snapshot: ChatSnapshot = {
    worker: { alive: operator.isAlive() },
    status: operator.isAlive() ? operator.status(chat) : null,
    waitingFor: waitingFor(backend, chat),
    messages: [],
    piActivity: [],
    executions: [],
    information: [],
    requestsOmitted: (requests[0]?.number ?? 1) - 1,
  };

  for (const request of requests) {
    const { requestKey, text: body, createdAt, delivery, origin } = request;
    const operation = request.operationSeq === null ? null : operationAt(store, request.operationSeq);
    const { status } = requestStatus(backend, chat, request, operation);
    snapshot.messages.push({
      id: requestKey,
      chatId: chat.chatId,
      role: 'user',
      source: 'user',
      body,
      status,
      createdAt,
      requestKey,
      delivery,
      origin,
    });
    const isLastOfOperation = requests.findLast((other) => other.operationSeq === request.operationSeq) === request;
    if (operation && isLastOfOperation) addReply(backend, snapshot, operation, status, requestKey);
  }
  return snapshot;
}

function addReply(
  backend: Backend,
  snapshot: ChatSnapshot,
  operation: Operation,
  status: RequestStatus,
  responseTo: string,
): void {
  const { store } = backend;
  const runId = `reply:${operation.id}`;
  const blocks: { type: 'execution' | 'saved-information'; id: string }[] = [];

  // The operation's answer is the reply's body, so it is not a step too.
  const isStep = (text: string) => text !== '' && !`${operation.answer ?? ''}\n\n`.startsWith(`${text}\n\n`);
  const steps = stepsOfOperation(store, operation.seq, stepsRead).filter(
    (step) => step.kind === 'call' || (step.kind === 'reply' && isStep(replyText(step.reply))),
  );

  for (const step of steps.slice(-stepsPerReply)) {
    if (step.kind === 'reply') {
      const text = head(replyText(step.reply), limits.answerCharacters);
      const times = { startedAt: step.createdAt, finishedAt: step.createdAt };
      snapshot.piActivity.push({
        id: `said:${step.seq}`,
        runId,
        kind: 'message',
        tool: null,
        args: null,
        result: null,
        preview: '',
        text,
        status: 'succeeded',
        ...times,
      });
    }
    if (step.kind !== 'call') continue;
    const execution = executionAt(store, step.executionSeq);
    const call = evidence(backend, execution);
    const { executionId, tool, startedAt, finishedAt } = call;
    blocks.push({ type: 'execution', id: executionId });
    snapshot.executions.push({
      ...call,
      id: executionId,
      runId,
      createdAt: execution.createdAt,
      outputAt: execution.outputAt,
      command: tail(commandOf(execution) ?? execution.input, limits.excerptCharacters),
    });
    snapshot.piActivity.push({
      id: call.toolCallId ?? executionId,
      runId,
      kind: 'tool',
      tool,
      args: JSON.parse(execution.input, (_key, value) =>
        typeof value === 'string' ? head(value, limits.excerptCharacters) : value,
      ),
      result: call.summary,
      preview: call.output,
      text: call.intent,
      status: call.status,
      executionId,
      startedAt,
      finishedAt,
    });
  }

  for (const record of recordsOfOperation(store, operation.seq)) {
    const { id, title, establishedAt, updatedAt: _, ...presentation } = recordItem(record);
    const { retiredAt, createdAt, checks } = record;
    blocks.push({ type: 'saved-information', id });
    snapshot.information.push({
      id,
      title,
      establishedAt,
      retiredAt,
      createdAt,
      presentation: { ...presentation, checks },
    });
  }

  snapshot.messages.push({
    id: runId,
    chatId: operation.chatId,
    role: 'assistant',
    source: 'pi',
    body: head(
      operation.status === 'open' ? backend.operator.draft(operation) : (operation.answer ?? ''),
      limits.answerCharacters,
    ),
    status,
    createdAt: operation.startedAt,
    startedAt: operation.startedAt,
    finishedAt: operation.endedAt,
    error: operation.failure,
    responseTo,
    blocks,
    stepsOmitted: Math.max(0, steps.length - stepsPerReply),
  });
}
