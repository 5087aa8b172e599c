/** Runs a task that has passed the gate, as one job, and then asks the server what is true. */

import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BackupRun } from '../../contract/backups.ts';
import { limits } from '../../contract/limits.ts';
import { programSaid } from '../../contract/program-text.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import { collectJob, type Job, type JobEnd, runJob } from '../../hosts/job.ts';
import { keepingOutput } from '../../hosts/job-watch.ts';
import { now, type Store } from '../../store/store.ts';
import type { DeploymentContext } from '../releases/context.ts';
import type { Conclusion } from '../releases/run/conclusion.ts';
import { resumeDeployment, runDeployment } from '../releases/run/deployment.ts';
import { serverOf } from '../releases/running.ts';
import { explainFailure } from './failures.ts';
import { inspectBackups } from './inspect.ts';
import { keysFile, resolvePendingKey } from './keys.ts';
import { readBackups, saveBackups } from './queries.ts';
import type { BackupTask } from './tasks.ts';

export type TaskEnd =
  | { deployment: Conclusion }
  /** `said` is how the program itself put the end of each run. */
  | { job: JobEnd; said: string }
  /** The job was killed, and the server's history says how its restore ended. */
  | { restore: BackupRun };

const outlivingSeconds = 900;
/** How the program begins the report of a run that failed, and of a plan that it could not take up. */
const failedReport = /^(The \w+ failed|Nothing was changed)\. /;

export function jobOf({ host }: BackupTask, { hosts, executionId }: { hosts: Hosts; executionId: string }): Job {
  // After Stop, a restore puts the old data back, and ends as soon as it has.
  const seconds = { timeoutSeconds: limits.longestTimeoutSeconds, graceSeconds: 3_600 };
  return { id: `${executionId}-data`, host: hosts.open(host), ...seconds, asRoot: false };
}

/** With `resuming`, after a crash, it collects what was started and starts nothing. */
export async function runTask(task: BackupTask, context: DeploymentContext, resuming: boolean): Promise<TaskEnd> {
  const { store, application, quit } = context;
  let before = '';
  const { watch, output } = keepingOutput({
    ...context,
    onOutput: (read) =>
      context.onOutput(() => {
        const own = read();
        return own.cut ? own : { ...own, text: before + own.text };
      }),
  });

  if (task.deployment) {
    const deployment = await (resuming ? resumeDeployment : runDeployment)(task.deployment, { ...context, ...watch });
    if (deployment.result !== 'live') return { deployment };
    before = output().text;
  }
  if (!resuming) await sendKeys(task, context);
  const job = jobOf(task, context);
  const end = await (resuming ? collectJob(job, watch) : runJob(job, { command: task.job, secrets: {} }, watch));

  const restore = wasCutOff(end) ? await awaitRestore(task, context) : undefined;
  if (restore ? restore.ok : end.kind === 'exited' && end.exitCode === 0) takeEffect(task, store, application.id);
  if (restore) return { restore };
  // If this fails, the next round of checks tries again.
  await inspectBackups(context, { ...application, host: task.host }, quit).catch(() => quit.throwIfAborted());
  const parts = output().text.split(/^(?===?> )/m);
  const said = parts
    .filter((part) => part.startsWith('=> '))
    .map((part) => part.slice(3).trim())
    .map((report) => (failedReport.test(report) ? explainFailure(report) : report));
  const { sent } = readBackups(store, application.id);
  if (sent?.newKey && sent.id === task.install?.plan.id && said.join().includes('refused the access key')) {
    resolvePendingKey(context.vault, application.id, sent, false);
    said.push('Enter the key again on the Backups screen. Any key that worked before is still the one in use.');
  }
  return { job: end, said: said.join('\n') };
}

export const wasCutOff = (end: JobEnd): boolean =>
  end.kind === 'unknown' || (end.kind === 'exited' && end.exitCode > 128);

/** A restore runs in a container, which outlives its job, and after a power cut the server finishes or undoes it. */
async function awaitRestore(
  { host, restoresAfter }: BackupTask,
  context: DeploymentContext,
): Promise<BackupRun | undefined> {
  const { store, application, stop, quit } = context;
  if (restoresAfter === undefined) return undefined;
  const signal = AbortSignal.any([stop, quit, AbortSignal.timeout(outlivingSeconds * 1_000)]);
  while (!signal.aborted) {
    const seen = await inspectBackups(context, { ...application, host }, signal).then(
      () => readBackups(store, application.id).seen,
      () => undefined,
    );
    if (seen !== undefined && seen?.running !== 'restore')
      return seen?.runs.find(({ kind, at }) => kind === 'restore' && at > restoresAfter);
    await sleep(2_000, undefined, { signal }).catch(() => {});
  }
  quit.throwIfAborted();
  return undefined;
}

/** What a task that passed changes in Hallvi's own records. */
function takeEffect(task: BackupTask, store: Store, applicationId: string): void {
  const { plan, stopped, seen } = readBackups(store, applicationId);
  if (task.removesPlan) saveBackups(store, applicationId, { plan: null, sent: null, stopped: plan ?? stopped });
  if (stopped && seen && (task.goesWithoutData || task.install?.purpose === 'restore-only'))
    saveBackups(store, applicationId, {
      stopped: { ...stopped, server: serverOf(task.host), awaitsRestore: undefined },
      // The time turns away an inspection that began before this task ended, and would report the loss again.
      ...(task.goesWithoutData && { seen: { ...seen, erased: undefined, observedAt: now() } }),
    });
}

async function sendKeys({ install, host }: BackupTask, context: DeploymentContext): Promise<void> {
  if (!install) return;
  const { store, vault, hosts, application, stop, quit } = context;
  const { text, newKey } = keysFile(vault, application.id, install.plan, install.purpose !== undefined);
  const input = Readable.from([text]);
  const plan = { ...install.plan, newKey };
  const { stopped } = readBackups(store, application.id);
  const awaitsRestore = stopped?.awaitsRestore || stopped?.server !== plan.server || undefined;
  saveBackups(
    store,
    application.id,
    install.purpose === 'restore-only' ? { stopped: { ...plan, awaitsRestore } } : { sent: plan },
  );
  const sent = await hosts.open(host).run(install.keysScript, { input, signal: AbortSignal.any([stop, quit]) });
  if (sent.exitCode !== 0)
    throw new Refusal(
      409,
      `The keys could not be stored on the server. Check that its disk has room. ${programSaid('The server', sent.stderr)}`,
    );
}
