import { limits } from '../contract/limits.ts';
import { head } from '../contract/text.ts';
import { cardsOfOperation, closeCard } from '../store/cards.ts';
import type { Chat } from '../store/conversations.ts';
import { executionsOfOperation, executionsWithResults } from '../store/executions.ts';
import { beginOperation, type Ending, endOperation, type Operation } from '../store/operations.ts';
import { queuedRequests, requestsOfOperation } from '../store/requests.ts';
import { resumeCall } from './calls.ts';
import type { Run, Services } from './command.ts';
import { findCommand } from './command.ts';
import { cameFirst, endingOf, isDirect, runDirect } from './direct-requests.ts';
import { followDraft } from './draft.ts';
import { logEnding } from './events.ts';
import { lastWords, runPi } from './pi/loop.ts';

/** Takes the head of the queue: one direct request, or every request to Pi up to the next direct one. */
export function beginNextOperation(services: Services, chat: Chat, afterContinue: boolean): Operation | undefined {
  const { store } = services;
  const queue = queuedRequests(store, chat);
  const [first] = queue;
  if (!first) return undefined;
  const directAt = queue.findIndex((request) => isDirect(services, request));
  const taken = directAt < 0 ? queue : queue.slice(0, Math.max(directAt, 1));
  return beginOperation(store, chat, afterContinue ? `queue:${first.requestKey}` : first.requestKey, taken);
}

/** Drives an open operation to its end, from wherever its stored steps leave off. */
export async function driveOperation(run: Run, onDraft: (text: string) => void): Promise<void> {
  const { store, vault, operation } = run;
  const lastCall = () => executionsOfOperation(store, operation.seq, 1)[0];
  const left = lastCall();
  if (left && !left.finishedAt) await resumeCall(run, findCommand(run, left.tool), left);

  const [first] = requestsOfOperation(store, operation.seq);
  const draft = followDraft(run, onDraft);
  let ending: Ending | undefined;
  if (!run.stop.aborted)
    ending = first && isDirect(run, first) ? await runDirect(run, first) : await runPi(run, draft.onDraft);
  run.quit.throwIfAborted();
  if (!ending || run.stop.aborted) {
    // A command that had succeeded is done, however late Stop came.
    const call = lastCall();
    const isDone = call?.toolCallId === null && call.status === 'succeeded' && !(first && cameFirst(run, first, call));
    ending = isDone ? endingOf(call) : { status: 'aborted', answer: lastWords(run) };
  }

  const { failure } = ending;
  const ended = {
    ...ending,
    answer: [ending.answer, afterwordOf(run, operation)].filter(Boolean).join('\n\n') || null,
    failure: failure && head(vault.redact(failure), limits.failureCharacters),
  };
  store.write(() => {
    if (ended.status === 'aborted')
      for (const card of cardsOfOperation(store, operation.seq)) if (!card.closedAt) closeCard(store, card, null);
    draft.keep();
    logEnding(store, operation, ended);
    endOperation(store, operation, ended);
  });
}

/** What must be said however the operation ended, and whatever Pi chose to say. It is empty for most. */
export function afterwordOf({ store, commands }: Pick<Services, 'store' | 'commands'>, { seq }: Operation): string {
  const calls = executionsWithResults(store, seq);
  // Commands that share an afterword say it once.
  return [...Map.groupBy(commands, ({ afterword }) => afterword)]
    .flatMap(
      ([afterword, sharing]) =>
        afterword?.(calls.filter(({ tool }) => sharing.some(({ name }) => name === tool))) ?? [],
    )
    .join('\n\n');
}
