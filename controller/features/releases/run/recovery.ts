/**
 * A job that was killed, or died with its server, never put things back. The approval covers that, so a second job does.
 * Nothing here is given the owner's Stop: Stop asks for the old release, and may have been pressed long before.
 */

import { setTimeout as sleep } from 'node:timers/promises';
import { HostFailure } from '../../../hosts/host.ts';
import {
  collectJob,
  type Job,
  type JobEnd,
  type JobWatch,
  LostContact,
  removeJob,
  runJob,
} from '../../../hosts/job.ts';
import { stopScript } from '../../../hosts/job-scripts.ts';
import { retryPauseMs } from '../../../operator/clean-up.ts';
import { afterCutOff } from '../../../runtime/compose/deployment/scripts.ts';

/** The deployment's own job, and the script that it ran. */
export interface CutOff {
  job: Job;
  script: string;
}

type Watch = Omit<JobWatch, 'stop'>;

/** Whether the job needs no recovery: it finalized, or it never began. */
export function endedInOrder(end: JobEnd): boolean {
  return end.kind === 'exited' ? end.exitCode <= 1 : end.kind === 'not-sent' || end.kind === 'never-started';
}

/** Resolves with false if the server is out of reach or not ready. After a job that did finalize, it changes nothing. */
export function recover({ job, script }: CutOff, watch: Watch): Promise<boolean> {
  // The first job may still be running, if Stop could not reach it.
  const command = `(\n${stopScript(job.id)}\n)\n${afterCutOff(script)}`;
  return runRecovery(job, command, watch).catch(falseIfAway);
}

/** Like `recover`, for a job that may be running well: it waits for that to end, and never stops it. */
export async function recoverIfCutOff({ job, script }: CutOff, watch: Watch): Promise<boolean> {
  try {
    const end = await collectJob(job, { ...watch, stop: new AbortController().signal });
    return endedInOrder(end) || (await runRecovery(job, afterCutOff(script), watch));
  } catch (error) {
    return falseIfAway(error);
  }
}

async function runRecovery(job: Job, command: string, watch: Watch): Promise<boolean> {
  // This job can be cut off in its turn, and a job's id runs only once.
  for (let attempt = 1; attempt <= 10; attempt++) {
    const recovery = { ...job, id: `${job.id}-settle${attempt > 1 ? `-${attempt}` : ''}` };
    const end = await runJob(recovery, { command, secrets: {} }, { ...watch, stop: new AbortController().signal });
    await removeJob(recovery, watch.quit);
    if (end.kind === 'not-sent') return false;
    if (end.kind === 'exited' && end.exitCode < 128) return end.exitCode <= 1;
  }
  return false;
}

function falseIfAway(error: unknown): false {
  if (error instanceof LostContact || (error instanceof HostFailure && error.kind !== 'refused')) return false;
  throw error;
}

/** Tries for as long as `isWanted` says so, since visitors may be held until it succeeds. */
export async function keepTrying(
  attempt: () => Promise<boolean>,
  isWanted: () => boolean,
  quit: AbortSignal,
): Promise<void> {
  for (let tries = 1; isWanted() && !(await attempt()); tries++)
    await sleep(retryPauseMs(tries), undefined, { signal: quit });
}
