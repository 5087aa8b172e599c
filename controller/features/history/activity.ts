import { setImmediate as pause } from 'node:timers/promises';
import type { z } from 'zod';
import type { ActivityItem, ActivityPage } from '../../contract/activity.ts';
import { limits } from '../../contract/limits.ts';
import type { activityFilter } from '../../contract/routes/history.ts';
import { plainText } from '../../contract/text.ts';
import { folded, type Subject, wordsOf } from '../../ledger/history/read.ts';
import { type Execution, executionsBefore, findExecution, readOutput } from '../../store/executions.ts';
import { commandOf, evidence, shownCommand } from '../conversations/evidence.ts';
import type { Backend } from '../feature.ts';

type ActivityFilter = z.output<typeof activityFilter>;

/** A search reads whole outputs, so it looks at this many calls and then lets other work run. */
const batch = 50;

export async function activity(
  backend: Backend,
  applicationId: string,
  filter: ActivityFilter,
  gone: AbortSignal,
): Promise<ActivityPage> {
  const found: Execution[] = [];
  let before: number | undefined = filter.before ?? Number.MAX_SAFE_INTEGER;
  while (before !== undefined && found.length <= limits.activityCalls) {
    if (gone.aborted) return { items: [], older: null };
    const executions = executionsBefore(backend.store, applicationId, before, batch);
    found.push(...executions.filter((execution) => matches(backend, execution, filter)));
    before = executions[batch - 1]?.seq;
    await pause();
  }
  const shown = found.slice(0, limits.activityCalls);
  return {
    items: shown.map((execution) => activityItem(backend, execution)),
    older: found.length > shown.length ? (shown.at(-1)?.seq ?? null) : null,
  };
}

function matches(backend: Backend, execution: Execution, { search, status, kind }: ActivityFilter): boolean {
  if (kind && kind !== (execution.number === null ? 'open' : 'gated')) return false;
  if (status && status !== evidence(backend, execution).status) return false;
  const words = wordsOf(search);
  const text = words.length > 0 ? folded(callText(backend, execution)) : '';
  return words.every((word) => text.includes(word));
}

/** All of a call that a search looks at. */
export function callText({ store }: Backend, execution: Execution): string {
  const { id, tool, intent, target, summary, input } = execution;
  const output = plainText(readOutput(store, execution));
  return [id, tool, intent, target, summary, commandOf(execution) ?? input, output].join('\n');
}

/** The call that an event stands for: a result's, or one that has got no further than this event. */
export function callOf({ store }: Backend, { topic, subject }: Subject): Execution | undefined {
  if (!subject || (topic !== 'result' && topic !== 'execution' && topic !== 'approval')) return undefined;
  const execution = findExecution(store, subject);
  const latest = execution?.finishedAt ? 'result' : execution?.startedAt ? 'execution' : 'approval';
  return topic === latest ? execution : undefined;
}

export function activityItem(backend: Backend, execution: Execution): ActivityItem {
  const { chatId, number, startedAt, decidedAt, mode } = execution;
  return {
    call: evidence(backend, execution),
    command: shownCommand(execution),
    chatId,
    passedBy: number === null || !startedAt ? null : decidedAt ? 'approval' : mode,
  };
}
