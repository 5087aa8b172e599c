/** The older tools that only read. */
import { z } from 'zod';
import { hapiLimits } from '../../contract/hapi-limits.ts';
import { readExcerpts } from '../excerpts.ts';
import type { Hub } from '../hub/client.ts';
import { readDelivery } from '../hub/delivery.ts';
import type { SessionView } from '../session-view.ts';
import { firstWithin } from '../sizes.ts';
import { findTask } from '../tasks/dispatch.ts';
import { readTasks } from '../tasks/task-file.ts';
import { count, id, sessionFilters, sessionId } from './fields.ts';
import { findSessions } from './sessions.ts';
import { type Tool, tool } from './tool.ts';

const limit = count(1, 500).default(100);
const longFields =
  'instructions acceptance_criteria expected_outputs constraints artifact_refs focus evidence_refs snapshot events'.split(
    ' ',
  );
/** Leaves room for what stands around a list. */
const listBytes = hapiLimits.olderResultBytes - 4_000;

function groupOf({ title, workspace }: SessionView): string {
  const label = /^\s*\[([^\]]{1,50})\]/.exec(title ?? '')?.[1]?.trim();
  return label || workspace?.split(/[\\/]/).findLast(Boolean) || 'Ungrouped';
}

async function overview(hub: Hub, filters: Parameters<typeof findSessions>[1]): Promise<object> {
  const found = (await findSessions(hub, filters)).map((session) => {
    const { id, title, flavor, active, thinking, workspace } = session;
    return { group: groupOf(session), id, title, flavor, active, thinking, workspace };
  });
  const shown = firstWithin(found, listBytes);
  const groups = Object.fromEntries(Map.groupBy(shown, ({ group }) => group));
  return { groups, count: shown.length, ...(shown.length < found.length && { truncated: true }) };
}

export const overviewTools: Tool[] = [
  tool({
    name: 'workspace_overview',
    description: 'Groups the newest sessions by a leading [label] in their title, or else by their folder.',
    access: 'read',
    older: true,
    input: { limit, ...sessionFilters },
    run: (input, { taskAccess }) => overview(taskAccess.hub, input),
  }),
  tool({
    name: 'sprint_overview',
    description: 'An older name for workspace_overview.',
    access: 'read',
    older: true,
    input: { limit },
    run: (input, { taskAccess }) => overview(taskAccess.hub, input),
  }),
  tool({
    name: 'get_task',
    description: 'Reads a task from send_task or request_review, and asks the Hub whether it has reached the agent.',
    access: 'read',
    older: true,
    input: {
      task_id: id.describe("A task's id, or the request_id that made it."),
      include_recent_messages: z.boolean().default(false),
    },
    async run({ task_id, include_recent_messages }, { taskAccess: { hub, folder }, redaction }) {
      const task = findTask(readTasks(folder), task_id);
      const { state, availability, lists } = await readDelivery(hub, task.session_id, task.local_id);
      const isListed = Object.values(lists).flat().length > 0;
      const otherwise = isListed ? 'indeterminate' : availability === 'available' ? 'not_found' : 'unavailable';
      const recent = () =>
        readExcerpts({ hub, redaction }, task.session_id, { limit: 12, characters: 700 }).catch(() => null);
      return {
        task,
        observed_delivery: state === 'unknown' ? otherwise : state,
        ...(include_recent_messages && { recent_messages: await recent() }),
      };
    },
  }),
  tool({
    name: 'list_tasks',
    description: 'Lists the tasks from send_task and request_review, newest first, without their long fields.',
    access: 'read',
    older: true,
    input: { limit: count(1, 100).default(30), session_id: sessionId.optional() },
    run({ limit, session_id }, { taskAccess }) {
      const all = readTasks(taskAccess.folder).filter((task) => !session_id || task.session_id === session_id);
      const summaries = all
        .slice(-limit)
        .reverse()
        .map(({ decision, ...task }) => ({
          ...Object.fromEntries(Object.entries(task).filter(([name]) => !longFields.includes(name))),
          decision: decision && { verdict: decision.verdict, at: decision.at },
        }));
      const tasks = firstWithin(summaries, listBytes);
      return { tasks, total: all.length, has_more: tasks.length < all.length };
    },
  }),
];
