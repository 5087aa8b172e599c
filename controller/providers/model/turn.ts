/** One turn of pi-agent-core's loop. Hallvi runs the loop a turn at a time, so that its own store stays the only history. */
import { setTimeout as sleep } from 'node:timers/promises';
import { type AgentEvent, type AgentTool, runAgentLoopContinue } from '@earendil-works/pi-agent-core';
import {
  type Api,
  type AssistantMessage,
  contentText,
  isContextOverflow,
  isRetryableAssistantError,
  type Message,
  type Models,
  type Model as PiModel,
} from '@earendil-works/pi-ai';
import { replyText } from '../../contract/reply.ts';
import { explainModelError } from './failures.ts';
import { toPiMessage, toReply } from './messages.ts';
import type { ModelCall, Turn } from './model.ts';
import { withoutOrphanedIds, withoutReasoning } from './reasoning.ts';

interface Client {
  models: Models;
  model: PiModel<Api>;
  apiKey: string | undefined;
  /** Whether tokens are billed at the catalog's prices. */
  priced: boolean;
  /** Whether the model's earlier reasoning is sent back to it. */
  keepsReasoning: boolean;
}

const retryPausesMs = [500, 1_500, 4_000];
const longestRetryAfterMs = 60_000;

export async function takeTurn(client: Client, turn: Turn): Promise<void> {
  for (let retries = 0; ; retries++) {
    const { failed, response, networkError } = await attempt(client, turn);
    turn.signal.throwIfAborted();
    if (!failed) return;

    const failure = explainModelError({
      message: failed.errorMessage ?? 'nothing',
      status: response?.status,
      stopReason: failed.rawStopReason,
      overflow: isContextOverflow(failed),
      transient: isRetryableAssistantError(failed),
      networkError,
    });
    const pauseMs = retryPausesMs[retries];
    const askedMs = Number(response?.headers.get('retry-after')) * 1_000 || 0;
    const retryable = failure.kind === 'rate-limit' || failure.kind === 'unreachable';
    if (!retryable || pauseMs === undefined || askedMs > longestRetryAfterMs) throw failure;
    turn.onText?.('');
    await sleep(Math.max(pauseMs, askedMs), undefined, { signal: turn.signal }).catch(() =>
      turn.signal.throwIfAborted(),
    );
  }
}

interface Attempt {
  failed?: AssistantMessage;
  response?: Response;
  networkError?: unknown;
}

async function attempt(client: Client, turn: Turn): Promise<Attempt> {
  const { models, model, apiKey } = client;
  const result: Attempt = {};
  let call: ModelCall | undefined;
  let accepted = false;

  // The loop would turn anything a tool throws into a message for the model. A call therefore runs from the
  // event that follows, where a failure of our own, such as a full disk, ends the turn.
  const tools = turn.callable.map(
    (tool): AgentTool => ({
      ...tool,
      label: tool.name,
      async execute(id, input) {
        call = { id, name: tool.name, input };
        accepted = true;
        return { content: [], details: undefined };
      },
    }),
  );

  async function onEvent(event: AgentEvent): Promise<void> {
    if (
      event.type === 'message_update' &&
      event.message.role === 'assistant' &&
      event.assistantMessageEvent.type === 'text_delta'
    ) {
      turn.onText?.(replyText(toReply(event.message)));
    } else if (event.type === 'message_end' && event.message.role === 'assistant') {
      const { stopReason, usage } = event.message;
      if (stopReason === 'error' || stopReason === 'aborted') result.failed = event.message;
      else {
        turn.onReply(toReply(event.message), {
          inputTokens: usage.input + usage.cacheRead + usage.cacheWrite,
          outputTokens: usage.output,
          costUsd: client.priced || usage.cost.totalFromProvider ? usage.cost.total : null,
        });
      }
    } else if (event.type === 'tool_execution_start') {
      call = { id: event.toolCallId, name: event.toolName, input: event.args };
      accepted = false;
    } else if (event.type === 'tool_execution_end' && call) {
      turn.signal.throwIfAborted();
      await turn.onCall?.(call, accepted ? undefined : contentText(event.result.content));
    }
  }

  const system: Message = { role: 'system', content: turn.system, toolsAdded: turn.tools, timestamp: 0 };
  const history = withoutOrphanedIds(client.keepsReasoning ? turn.messages : turn.messages.map(withoutReasoning));
  const messages = [system, ...history.map(toPiMessage)];
  await runAgentLoopContinue(
    { messages: [...messages], tools },
    {
      model,
      apiKey,
      reasoning: model.reasoning ? 'medium' : undefined,
      sessionId: turn.sessionId,
      // With a session id, Anthropic would otherwise be asked to keep a history of its own.
      disableContinuation: true,
      maxRetries: 0,
      identity: { attribution: null },
      toolExecution: 'sequential',
      // The loop adds a message that offers every callable tool, which is left out here.
      convertToLlm: () => messages,
      finishTurn: () => ({ action: 'end' }),
      // Each provider words its errors differently. The status and Retry-After are the same everywhere.
      fetch: async (...request) => {
        result.response = await fetch(...request).catch((error) => {
          result.networkError = error;
          throw error;
        });
        return result.response;
      },
    },
    onEvent,
    turn.signal,
    (...request) => models.streamSimple(...request),
  );
  return result;
}
