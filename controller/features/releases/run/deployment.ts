/** Runs a deployment that has passed the gate: sends its files, runs one job, and then inspects the server. */

import { messageOf, Refusal } from '../../../contract/refusal.ts';
import { clipped } from '../../../contract/text.ts';
import { HostFailure } from '../../../hosts/host.ts';
import type { Hosts } from '../../../hosts/hosts.ts';
import { collectJob, type Job, type JobEnd, type JobWatch, runJob } from '../../../hosts/job.ts';
import type { Output } from '../../../hosts/job-output.ts';
import { keepingOutput } from '../../../hosts/job-watch.ts';
import { sendDeployment } from '../../../runtime/compose/deployment/send.ts';
import { createStepLog, cutOffLine, type StepLog } from '../../../runtime/compose/deployment/steps.ts';
import { getApplication } from '../../../store/applications.ts';
import { releaseValues } from '../../../vault/environment.ts';
import { loginsFile } from '../../../vault/registry-logins.ts';
import { refuseLockOut } from '../../secrets/lock-out.ts';
import type { DeploymentContext } from '../context.ts';
import { resolveDoubt } from '../doubt.ts';
import type { DeploymentPlan } from '../plan.ts';
import { addDeployment, addLinks, addStack, readRecipe, saveGuard } from '../queries.ts';
import { storeGeneratedValues } from '../recipe/template-values.ts';
import { runningDeployment, serverOf } from '../running.ts';
import { exportSource } from '../source/resolve.ts';
import { type Conclusion, conclude } from './conclusion.ts';
import { type CutOff, endedInOrder, recover } from './recovery.ts';
import { recordResult } from './result.ts';

const timeoutSeconds = 3_600;
/** After Stop the job puts the old release back, and ends as soon as it has. */
const graceSeconds = 600;
const recoverySeconds = 300;

/** `beforeJob` runs once all is sent, and may still refuse. */
export async function runDeployment(
  plan: DeploymentPlan,
  context: DeploymentContext,
  beforeJob = refuseLockOut,
): Promise<Conclusion> {
  begin(plan, context);
  const log = createStepLog((text) => context.onOutput(() => ({ text, cut: false })));
  try {
    const signal = AbortSignal.any([context.stop, context.quit]);
    if (plan.kind === 'deploy') storeGeneratedValues(context, plan.release.recipe);
    await send({ ...plan, guard: await sendGuard(plan, context, signal) }, context, log, signal);
    await beforeJob(plan, context, log);
  } catch (error) {
    context.quit.throwIfAborted();
    const stopped = context.stop.aborted;
    if (!stopped && !(error instanceof Refusal || error instanceof HostFailure)) {
      recordResult(context.store, context.application.id, plan.id, 'failed');
      throw error;
    }
    if (!stopped) log.write(`${messageOf(error)}\n`);
    log.end(stopped ? 'stopped' : 'failed');
    return conclude(plan, context, stopped ? { kind: 'stopped' } : { kind: 'not-sent', reason: '' }, log.text());
  }
  return follow(plan, context, (job, watch) => runJob(job, { command: plan.scripts.job, secrets: {} }, watch));
}

export function send(
  plan: DeploymentPlan,
  context: DeploymentContext,
  log: StepLog,
  signal: AbortSignal,
): Promise<void> {
  const source = plan.sourceId ? getApplication(context.store, plan.sourceId) : context.application;
  return sendDeployment(plan, {
    host: context.hosts.open(plan.host),
    open: context.hosts.open,
    secrets: { ...plan.addresses, ...releaseValues(context, plan) },
    logins: loginsFile(context, plan.logins ?? []),
    savedRecipe: readRecipe(context.store, context.application.id),
    exportCommit: () => exportSource({ ...context, application: source }, plan.release, signal),
    log,
    signal,
  });
}

/** Puts the guard's rollback on the server, ready to run. If that cannot be done, the guard only alerts. */
async function sendGuard(
  plan: DeploymentPlan,
  context: DeploymentContext,
  signal: AbortSignal,
): Promise<DeploymentPlan['guard']> {
  const { store, application } = context;
  if (!plan.guard) return undefined;
  let { rollback, ...guard } = plan.guard;
  try {
    if (rollback && runningDeployment(store, application)?.release.number !== rollback.release.number)
      throw new Refusal(409, 'it is no longer the one that this replaces');
    if (rollback)
      await send(
        rollback,
        context,
        createStepLog(() => {}),
        signal,
      );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const why = clipped(context.vault.redact(error.message), 200);
    guard = { ...guard, whyNoRollback: `release ${rollback?.release.number} could not be made ready (${why})` };
    rollback = undefined;
  }
  saveGuard(store, application.id, plan.id, {
    guard: { ...guard, rollback: rollback && { id: rollback.id, release: rollback.release } },
  });
  return { ...guard, rollback };
}

/** After a crash. The job has gone on without Hallvi, and is never started again. */
export function resumeDeployment(plan: DeploymentPlan, context: DeploymentContext): Promise<Conclusion> {
  begin(plan, context);
  return follow(plan, context, collectJob);
}

/**
 * A rollback may have run while this call waited, or a release may have gone live while its server was out of reach.
 * A restart or an image update that was prepared before would undo it, and a rollback would go back too far.
 */
export async function refuseIfOvertaken(
  { kind, updates, replaces, release }: DeploymentPlan,
  context: DeploymentContext,
): Promise<void> {
  const { store, application } = context;
  if ((kind === 'deploy' && !updates) || !replaces) return;
  const problem = await resolveDoubt(context);
  if (problem) throw new Refusal(503, `Nothing ran, since Hallvi cannot tell which release is running. ${problem}`);
  const running = runningDeployment(store, application)?.release;
  if (!running || [replaces.number, release.number].includes(running.number)) return;
  throw new Refusal(
    409,
    `Nothing ran. This was prepared for release ${replaces.number}, and release ${running.number} is running now. Send it again.`,
  );
}

export function jobOf(plan: DeploymentPlan, { hosts, executionId }: { hosts: Hosts; executionId: string }): Job {
  return { id: executionId, host: hosts.open(plan.host), timeoutSeconds, graceSeconds, asRoot: false };
}

function begin(
  { id, kind, host, stack, linkPort, links = [], release, scale }: DeploymentPlan,
  context: DeploymentContext,
): void {
  const { store, executionId } = context;
  const applicationId = context.application.id;
  const replaces = runningDeployment(store, context.application)?.release.number ?? null;
  store.write(() => {
    addStack(store, applicationId, stack, linkPort);
    addLinks(store, applicationId, links);
    const server = serverOf(host);
    addDeployment(store, { id, applicationId, executionId, kind, server, release, replaces }, scale);
  });
}

async function follow(
  plan: DeploymentPlan,
  context: DeploymentContext,
  attach: (job: Job, watch: JobWatch) => Promise<JobEnd>,
): Promise<Conclusion> {
  const { watch, output } = keepingOutput(context);
  const end = await attach(jobOf(plan, context), watch);
  if (!endedInOrder(end)) await recoverAtOnce(plan, context, output());
  return conclude(plan, context, end, output().text);
}

export const cutOffOf = (plan: DeploymentPlan, context: { hosts: Hosts; executionId: string }): CutOff => ({
  job: jobOf(plan, context),
  script: plan.scripts.job,
});

/** What this cannot do in a few minutes is left to `cleanUpDeployment`. */
async function recoverAtOnce(plan: DeploymentPlan, context: DeploymentContext, before: Output): Promise<void> {
  await recover(cutOffOf(plan, context), {
    quit: AbortSignal.any([context.quit, AbortSignal.timeout(recoverySeconds * 1_000)]),
    onOutput: (read) =>
      context.onOutput(() => {
        const after = read();
        return { ...after, cut: before.cut, text: `${before.text}\n${cutOffLine}\n${after.text}` };
      }),
  }).catch(() => context.quit.throwIfAborted());
}
