import { randomUUID } from 'node:crypto';
import { hapiLimits } from '../../contract/hapi-limits.ts';
import { failureView, HapiFailure } from '../failure.ts';
import { sendMessage } from '../hub/messages.ts';
import { activeSession, type Session } from '../hub/sessions.ts';
import { fingerprintOf, requestIdConflict } from '../ledger/operations.ts';
import { prompt } from '../prompts.ts';
import type { Redaction } from '../redaction.ts';
import type { Grant, TaskAccess } from './access.ts';
import { editTasks, readTasks, type Task } from './task-file.ts';

export interface Dispatch {
  kind: Task['kind'];
  sessionId: string;
  /** Without `confirm`. */
  input: { request_id: string; enqueue_if_busy: boolean };
  /** Is not called for a duplicate. `fields` are kept with the task. */
  compose(): Promise<{ body: string; fields?: object }>;
}

const rejections = [400, 401, 403, 404, 409, 413, 415, 422];

/** Records a task, then sends it, once. */
export async function dispatch(
  { taskAccess, redaction }: { taskAccess: TaskAccess; redaction: Redaction },
  { kind, sessionId, input, compose }: Dispatch,
): Promise<{ task: Task; duplicate: boolean }> {
  const grant = taskAccess.grantFor(sessionId, kind === 'review' ? 'review' : 'execute');
  const fingerprint = fingerprintOf(kind, input);
  const earlierIn = (tasks: Task[]) => {
    const earlier = tasks.find(({ request_id }) => request_id === input.request_id);
    if (earlier && earlier.fingerprint !== fingerprint) throw requestIdConflict(input.request_id);
    return earlier;
  };
  const known = earlierIn(readTasks(taskAccess.folder));
  if (known) return { task: known, duplicate: true };

  checkSession(await activeSession(taskAccess.hub, sessionId), grant, input.enqueue_if_busy);
  const { body, fields } = await compose();
  const [id, now] = [randomUUID(), new Date().toISOString()];
  const raced = await editTasks(taskAccess.folder, (tasks) => {
    const earlier = earlierIn(tasks);
    if (earlier) return earlier;
    checkRoom(tasks, grant);
    tasks.push({
      ...redaction.json({ ...input, ...fields }),
      request_id: input.request_id,
      task_id: id,
      local_id: id,
      kind,
      fingerprint,
      session_id: sessionId,
      machine_id: grant.machine_id,
      workspace: grant.workspace,
      delivery: 'dispatching',
      dispatch_error: null,
      decision: null,
      revision: 1,
      created_at: now,
      updated_at: now,
      events: [{ type: 'prepared', at: now }],
    });
    return undefined;
  });
  if (raced) return { task: raced, duplicate: true };

  const text = prompt(`HAPI CONSOLE TASK ${id}`, body, `Begin your answer with: TASK_RESULT ${id}`);
  const failure = await sendMessage(taskAccess.hub, sessionId, { text, localId: id }).then(
    () => undefined,
    failureView,
  );
  const wasRejected =
    rejections.includes(failure?.http_status ?? 0) ||
    ['LOCAL_CONTROL', 'SESSION_INACTIVE'].includes(failure?.code ?? '');
  const delivery = !failure ? 'submitted' : wasRejected ? 'rejected' : 'unknown';
  const dispatch_error = failure ? redaction.text(failure.message) : null;
  const task = await editTasks(taskAccess.folder, (tasks) =>
    reviseTask(findTask(tasks, id), delivery, { delivery, dispatch_error }),
  );
  return { task, duplicate: false };
}

/** By its own id, or else by its request's. */
export function findTask(tasks: Task[], id: string): Task {
  const task = tasks.find(({ task_id }) => task_id === id) ?? tasks.find(({ request_id }) => request_id === id);
  if (task) return task;
  throw new HapiFailure('TASK_NOT_FOUND', `No task or request has the id ${id} under this Hub and token.`);
}

export function reviseTask(task: Task, event: string, fields: Partial<Task>): Task {
  const at = new Date().toISOString();
  task.events.push({ type: event, at });
  return Object.assign(task, fields, { revision: task.revision + 1, updated_at: at });
}

function checkSession({ metadata, thinking }: Session, grant: Grant, mayQueue: boolean): void {
  if (metadata?.machineId !== grant.machine_id || metadata?.path !== grant.workspace) {
    const message = `The session is in ${metadata?.path} on machine ${metadata?.machineId}, which is not what its grant names.`;
    throw new HapiFailure('GRANT_MISMATCH', message);
  }
  if (thinking && !mayQueue)
    throw new HapiFailure('SESSION_BUSY', 'The session is busy. Wait, or set enqueue_if_busy.');
}

function checkRoom(tasks: Task[], { session_id, max_outstanding, max_per_session }: Grant): void {
  if (tasks.length >= hapiLimits.tasks)
    throw new HapiFailure('LEDGER_LIMIT', 'The task list is full. Give HAPI_CONSOLE_STATE_DIR a new folder.');
  const outstanding = tasks.filter(({ decision, delivery }) => !decision && delivery !== 'rejected');
  const ofSession = outstanding.filter((task) => task.session_id === session_id);
  if (outstanding.length >= max_outstanding || ofSession.length >= max_per_session) {
    const limit = outstanding.length >= max_outstanding ? 'max_outstanding' : 'max_per_session';
    throw new HapiFailure('TASK_LIMIT', `As many tasks wait for a decision as ${limit} allows. Record one first.`);
  }
}
