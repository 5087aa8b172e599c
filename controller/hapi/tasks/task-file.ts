/** The older task tools' record: one JSON file, in the place and form that HAPI Copilot keeps it. */
import { closeSync, fsyncSync, openSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { messageOf } from '../../contract/refusal.ts';
import { replaceFile } from '../../service/files.ts';
import { requirePrivateFolder } from '../config/private-folder.ts';
import { HapiFailure } from '../failure.ts';

const taskShape = z.looseObject({
  task_id: z.string(),
  request_id: z.string(),
  local_id: z.string(),
  kind: z.enum(['execution', 'review']),
  session_id: z.string(),
  delivery: z.enum(['dispatching', 'submitted', 'rejected', 'unknown']),
  decision: z.looseObject({}).nullable(),
  revision: z.int(),
  events: z.array(z.looseObject({ type: z.string() })),
});
const fileShape = z.looseObject({ version: z.literal(1), tasks: z.array(taskShape) });

export type Task = z.output<typeof taskShape>;

const taskFile = (folder: string) => join(folder, 'tasks-v1.json');

const lockWaitMs = 2_000;
/** The lock is held for one read and one write, so one this old was left by a crash. */
const staleLockMs = 30_000;

export function readTasks(folder: string): Task[] {
  const file = taskFile(folder);
  try {
    return fileShape.parse(JSON.parse(readFileSync(file, 'utf8'))).tasks;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
    const reason = error instanceof z.ZodError ? 'it is not a task list of version 1' : messageOf(error);
    throw new HapiFailure('INVALID_STATE', `${file} cannot be read, and was left as it is: ${reason}`);
  }
}

/** Saves whatever `edit` does to the list, unless it throws. */
export async function editTasks<Result>(folder: string, edit: (tasks: Task[]) => Result): Promise<Result> {
  requirePrivateFolder(folder);
  const lock = join(folder, 'tasks.lock');
  await takeLock(lock);
  try {
    const tasks = readTasks(folder);
    const result = edit(tasks);
    replaceFile(taskFile(folder), JSON.stringify({ version: 1, tasks }));
    // The rename must outlast a power cut, or a task that was sent could be sent again.
    const directory = openSync(folder, 'r');
    fsyncSync(directory);
    closeSync(directory);
    return result;
  } finally {
    rmSync(lock, { force: true });
  }
}

async function takeLock(lock: string): Promise<void> {
  for (const deadline = performance.now() + lockWaitMs; performance.now() < deadline; await sleep(25)) {
    try {
      return closeSync(openSync(lock, 'wx', 0o600));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      const takenAt = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - takenAt > staleLockMs) rmSync(lock, { force: true, recursive: true });
    }
  }
  throw new HapiFailure('LEDGER_BUSY', `Another server holds ${lock}. Try again in half a minute.`);
}
