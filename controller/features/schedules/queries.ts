import { limits } from '../../contract/limits.ts';
import type { RunWithOutput, ScheduleRun } from '../../contract/schedules.ts';
import type { Store } from '../../store/store.ts';

const fields = 'id, name, startedAt, endedAt, status, exitCode, reason, release, executionId';
const ofSchedule = 'FROM scheduleRuns WHERE applicationId = ? AND name = ?';

/** Keeps the latest runs, and however old it is, the last that failed. */
export function addRun(store: Store, applicationId: string, run: Omit<RunWithOutput, 'id'>, logged: boolean): void {
  store.run(
    `INSERT INTO scheduleRuns (applicationId, name, startedAt, endedAt, status, exitCode, reason, release, executionId, logged, output)
     VALUES (@applicationId, @name, @startedAt, @endedAt, @status, @exitCode, @reason, @release, @executionId, @logged, @output)`,
    { ...run, applicationId, logged: Number(logged) },
  );
  store.run(
    `DELETE FROM scheduleRuns WHERE id IN (SELECT id ${ofSchedule} ORDER BY id DESC LIMIT -1 OFFSET ?) AND id != ?`,
    ...[applicationId, run.name, limits.keptRuns, lastFailedRun(store, applicationId, run.name)?.id ?? 0],
  );
}

/** Newest first. */
export function latestRuns(store: Store, applicationId: string, name: string, limit: number): ScheduleRun[] {
  return store.all(`SELECT ${fields} ${ofSchedule} ORDER BY id DESC LIMIT ?`, applicationId, name, limit);
}

function lastRun(store: Store, applicationId: string, name: string, where: string): RunWithOutput | undefined {
  return store.get(`SELECT ${fields}, output ${ofSchedule} AND ${where} ORDER BY id DESC LIMIT 1`, applicationId, name);
}

export const lastFailedRun = (store: Store, applicationId: string, name: string): RunWithOutput | undefined =>
  lastRun(store, applicationId, name, `status IN ('failed', 'timed-out', 'interrupted')`);

/** Leaves out skipped and stopped runs, which say nothing of whether the job works. */
export const lastConclusiveRun = (store: Store, applicationId: string, name: string): RunWithOutput | undefined =>
  lastRun(store, applicationId, name, `status NOT IN ('skipped', 'stopped')`);

export const lastLoggedRun = (store: Store, applicationId: string, name: string): RunWithOutput | undefined =>
  lastRun(store, applicationId, name, 'logged');

export function findRun(
  store: Store,
  applicationId: string,
  by: { id: number } | { executionId: string },
): RunWithOutput | undefined {
  const [column, value] = 'id' in by ? ['id', by.id] : ['executionId', by.executionId];
  return store.get(
    `SELECT ${fields}, output FROM scheduleRuns WHERE applicationId = ? AND ${column} = ?`,
    applicationId,
    value,
  );
}
