/** No list of destructive commands is complete, so under a plan a backup comes before any that may change something. */

import { z } from 'zod';
import { type Backup, latestBackup, type ObservedBackups } from '../../contract/backups.ts';
import { limits } from '../../contract/limits.ts';
import type { CallPreview } from '../../contract/owner.ts';
import { dateAndTime } from '../../contract/time.ts';
import { collectJob, removeJob } from '../../hosts/job.ts';
import type { CallContext, CallEnd, CommandContext, Runner } from '../../operator/command.ts';
import type { JobPlan, JobRunner } from '../../operator/job-command.ts';
import { describeJobEnd } from '../../operator/job-result.ts';
import { isReadOnly } from '../../operator/risks.ts';
import { type Execution, executionsWithResults, getExecution, saveResult } from '../../store/executions.ts';
import { findStop } from '../downtime/stopped.ts';
import { inspectBackups } from './inspect.ts';
import { readBackups } from './queries.ts';
import { jobOf, runTask } from './run-task.ts';
import { isOnServer } from './status.ts';
import { type BackupTask, prepareRun } from './tasks.ts';

/** The result of a call that ran after a backup. */
export const backedUp = z.object({ backup: z.object({ id: z.string(), at: z.string() }) });
type BackedUp = z.output<typeof backedUp>;

export interface BackupFirstPlan extends JobPlan {
  /** Without it the command runs with no backup. */
  backup?: BackupTask;
}

const freshMinutes = limits.freshBackupMinutes;

/** What a command's plan and approval say about a backup. Going without one that is due is a risk that asks. */
export function prepareBackupFirst(
  context: CommandContext,
  command: string,
  withoutBackup: boolean,
): Pick<BackupFirstPlan, 'backup'> & Pick<CallPreview, 'details' | 'risks'> {
  const { plan, seen } = readBackups(context.store, context.application.id);
  // A new server holds none of the data until it is restored, and takes no backups.
  const isEmpty = seen?.awaitsRestore && seen.scheduled;
  if (!plan?.settings.beforeCommands || !isOnServer(plan, context.application) || isEmpty || isReadOnly(command))
    return { details: [], risks: [] };
  const isStopped = findStop(context.store, context.application.id) !== undefined;
  if (withoutBackup || isStopped) {
    const why = isStopped ? ' None can be taken while the application is stopped.' : '';
    const text = `Runs with no backup before it, so what it changes may not be undone.${why}`;
    return { details: [], risks: [{ kind: 'destroys-data', text }] };
  }
  const value = `Taken first, unless this request has one or one is under ${freshMinutes} minutes old`;
  return { backup: prepareRun(context, 'backup').plan, details: [{ label: 'Backup', value }], risks: [] };
}

/** The backup comes after the gate, since an approval can wait for hours. */
export function backupFirst(command: JobRunner): Required<Omit<Runner<BackupFirstPlan, BackedUp>, 'whileInterrupted'>> {
  return {
    async run(plan, context) {
      if (!plan.backup) return command.run(plan, context);
      const found = await findOrTakeBackup(plan.backup, context);
      if ('status' in found) return { ...found, needsCleanUp: true };
      // Saved before the command starts, so that it is known after a crash.
      saveResult(context.store, context.executionId, found);
      return ranAfter(found, await command.run(plan, context));
    },

    async resume(plan, context) {
      if (!plan.backup) return command.resume(plan, context);
      const found = backupOf(getExecution(context.store, context.application.id, context.executionId));
      if (found) return ranAfter(found, await command.resume(plan, context));
      // Cleaning up would stop a backup that is still running.
      await collectJob(jobOf(plan.backup, context), context);
      const summary = 'The command did not run: Hallvi was interrupted during the backup before it. Send it again.';
      return { status: 'interrupted', summary, needsCleanUp: true };
    },

    async cleanUp(plan, context) {
      if (plan.backup) await removeJob(jobOf(plan.backup, context), context.quit);
      await command.cleanUp(plan, context);
    },
  };
}

/** The end of the answer of an operation whose commands ran after a backup. */
export function howToUndo(calls: Execution[]): string | undefined {
  const first = calls.find(backupOf);
  const backup = first && backupOf(first)?.backup;
  if (!backup) return undefined;
  const taken = dateAndTime(backup.at);
  return `The backup ${backup.id}, taken ${taken}, has the application’s data from before “${first.intent}”. To go back to it, and lose what was written since, send: /restore ${backup.id}`;
}

/** The newest backup that can be restored, if it is recent and no restore has replaced the data since. */
export function freshBackup({ copies, runs }: ObservedBackups, nowMs: number): Backup | undefined {
  const newest = latestBackup(copies);
  if (!newest || runs.some(({ kind, ok, at }) => kind === 'restore' && ok && at > newest.at)) return undefined;
  const ageMs = nowMs - Date.parse(newest.at);
  return ageMs >= 0 && ageMs < freshMinutes * 60_000 ? newest : undefined;
}

async function findOrTakeBackup(task: BackupTask, context: CallContext): Promise<BackedUp | CallEnd> {
  const { store, application, operation, stop, quit } = context;
  const earlier = executionsWithResults(store, operation.seq).map(backupOf).find(Boolean);
  if (earlier) return earlier;

  const seen = () => readBackups(store, application.id).seen;
  // If the server cannot be inspected, the backup will say why.
  const before = await inspectBackups(context, { ...application, host: task.host }, AbortSignal.any([stop, quit])).then(
    seen,
    () => quit.throwIfAborted(),
  );
  const fresh = before && freshBackup(before, Date.now());
  if (fresh) return resultOf(fresh);

  const known = new Set(seen()?.copies.map(({ id }) => id));
  const end = await runTask(task, context, false);
  if (stop.aborted) return { status: 'interrupted', summary: 'The owner pressed Stop, so the command did not run.' };
  if (!('job' in end)) throw new Error('A backup deploys nothing.');
  const { status, summary } = describeJobEnd(end.job, limits.longestTimeoutSeconds);
  // The command could not reach the server either, so going without a backup is no way forward.
  if (end.job.kind === 'not-sent') return { status, summary };
  if (status !== 'succeeded') return notRun(end.said || summary);

  const taken = seen()?.copies.find(({ id, kind }) => kind === 'backup' && !known.has(id));
  if (!taken) return notRun('The backup ended, but the server does not list it.');
  if (taken.unusable) return notRun(`The backup ${taken.id} cannot be relied on. ${taken.unusable}`);
  // What is shown from here on is the command's own output.
  context.onOutput(() => ({ text: '', cut: false }));
  return resultOf(taken);
}

function ranAfter(result: BackedUp, end: CallEnd): CallEnd<BackedUp> {
  const summary = `${end.summary} The backup ${result.backup.id} is from before it.`;
  return { ...end, summary, result, needsCleanUp: true };
}

/** The way forward comes first, since a long cause is cut at its end. */
function notRun(cause: string): CallEnd {
  const forward =
    'Commands that only read still run. To run this one with no backup, as for a repair, set "withoutBackup" or put --no-backup after /run or /exec, which the owner approves.';
  return {
    status: 'failed',
    summary: `The command did not run, because it needs a backup first. ${forward}\n${cause}`,
  };
}

const resultOf = ({ id, at }: Backup): BackedUp => ({ backup: { id, at } });

const backupOf = ({ result }: Execution): BackedUp | undefined => backedUp.safeParse(JSON.parse(result ?? '{}')).data;
