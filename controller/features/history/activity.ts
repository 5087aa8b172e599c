import { setImmediate as pause } from 'node:timers/promises';
import type { z } from 'zod';
import type { ActivityItem, ActivityPage } from '../../contract/activity.ts';
import { limits } from '../../contract/limits.ts';
import type { activityFilter } from '../../contract/routes/history.ts';
import { plainText } from '../../contract/text.ts';
import { type Execution, executionsBefore, readOutput } from '../../store/executions.ts';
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
    items: shown.map((execution) => item(backend, execution)),
    older: found.length > shown.length ? (shown.at(-1)?.seq ?? null) : null,
  };
}

function matches(backend: Backend, execution: Execution, { search, status, kind }: ActivityFilter): boolean {
  if (kind && kind !== (execution.number === null ? 'open' : 'gated')) return false;
  if (status && status !== evidence(backend, execution).status) return false;
  const words = fold(search).split(/\s+/).filter(Boolean);
  if (words.length === 0) return true;
  const { id, tool, intent, target, summary, input } = execution;
  const output = plainText(readOutput(backend.store, execution));
  const text = fold([id, tool, intent, target, summary, commandOf(execution) ?? input, output].join('\n'));
  return words.every((word) => text.includes(word));
}

const fold = (text: string) => text.normalize().toLowerCase();

function item(backend: Backend, execution: Execution): ActivityItem {
  const { chatId, number, startedAt, decidedAt, mode } = execution;
  return {
    call: evidence(backend, execution),
    command: shownCommand(execution),
    chatId,
    passedBy: number === null || !startedAt ? null : decidedAt ? 'approval' : mode,
  };
}
