/** What is left to do for a deployment once its call no longer follows it. */

import { Refusal } from '../../../contract/refusal.ts';
import { collectJob, type JobEnd, removeJob } from '../../../hosts/job.ts';
import { keepingOutput } from '../../../hosts/job-watch.ts';
import { giveUpAfterMs } from '../../../operator/clean-up.ts';
import type { AfterCall } from '../../../operator/command.ts';
import { getApplication, listApplications } from '../../../store/applications.ts';
import { type Execution, readOutput } from '../../../store/executions.ts';
import { isChanging } from '../../checks/subject.ts';
import { findStop } from '../../downtime/stopped.ts';
import { inspectStack, rememberObserved } from '../inspect.ts';
import type { DeploymentPlan } from '../plan.ts';
import { callOf, findDeployment, latestDeployments } from '../queries.ts';
import { endedUnobserved } from '../records.ts';
import { serverOf } from '../running.ts';
import { conclude, resultOf } from './conclusion.ts';
import { cutOffOf, jobOf } from './deployment.ts';
import { followUp } from './follow-up.ts';
import { endedInOrder, keepTrying, recover, recoverIfCutOff } from './recovery.ts';
import { recordResult } from './result.ts';

/** Visitors may be held, so a job that was cut off is recovered without waiting for Continue, which then says how it ended. */
export async function watchInterruptedDeployment(plan: DeploymentPlan, context: AfterCall): Promise<void> {
  const { store, quit } = context;
  const execution = callOf(store, context);
  const attempt = () => recoverIfCutOff(cutOffOf(plan, context), { quit, onOutput() {} });
  await keepTrying(attempt, () => stillMatters(plan, context, execution), quit);
}

function stillMatters(plan: DeploymentPlan, { store, applicationId }: AfterCall, execution: Execution): boolean {
  const host = listApplications(store).find(({ id }) => id === applicationId)?.host;
  const isRecent = Date.now() - Date.parse(execution.createdAt) < giveUpAfterMs;
  return isRecent && Boolean(host && serverOf(host) === serverOf(plan.host));
}

/**
 * Runs after the call. If the job was cut off, it waits for the server and recovers there. Then, or if the call could not
 * see how the job ended, it records the outcome.
 */
export async function cleanUpDeployment(plan: DeploymentPlan, context: AfterCall): Promise<void> {
  const { store, applicationId, quit } = context;
  const execution = callOf(store, context);
  const isWanted = () => stillMatters(plan, context, execution);
  const end = endOf(plan, context, execution);
  let hadWork = false;
  if (!endedInOrder(end))
    await keepTrying(
      () => recover(cutOffOf(plan, context), { quit, onOutput: () => (hadWork = true) }),
      isWanted,
      quit,
    );
  if (isWanted() && (hadWork || endedUnobserved(store, applicationId)))
    await concludeLate(plan, context, execution, hadWork || end.kind !== 'unknown' ? end : undefined);
  await removeJob(jobOf(plan, context), quit);
}

function endOf(plan: DeploymentPlan, { store, applicationId }: AfterCall, { exitCode }: Execution): JobEnd {
  if (exitCode !== null && endedInOrder({ kind: 'exited', exitCode })) return { kind: 'exited', exitCode };
  const neverBegan = exitCode === null && findDeployment(store, applicationId, plan.id)?.result === 'failed';
  return { kind: neverBegan ? 'not-sent' : 'unknown', reason: '' };
}

/** With no `end`, the job is asked for its own. It rejects if it is too early, and so is tried again. */
async function concludeLate(
  plan: DeploymentPlan,
  context: AfterCall,
  execution: Execution,
  end: JobEnd | undefined,
): Promise<void> {
  const { store, hosts, applicationId, quit } = context;
  const { watch, output } = keepingOutput({ quit, stop: AbortSignal.abort(), onOutput() {} });
  const ended = end ?? (await collectJob(jobOf(plan, context), watch));
  const observed = await inspectStack(hosts, plan.host, plan.stack, quit).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
  });
  if (!observed) return;
  const isLatest = latestDeployments(store, applicationId, 1)[0]?.id === plan.id;
  const wasStoppedSince = findStop(store, applicationId) && !plan.endsDowntime;
  if (isLatest && wasStoppedSince) recordResult(store, applicationId, plan.id, resultOf(plan, ended, observed));
  if (!isLatest || wasStoppedSince) return rememberObserved(store, applicationId, observed);
  const application = getApplication(store, applicationId);
  if (isChanging(context, application)) throw new Error('Another call is changing the application.');
  const late = { ...context, application, operation: { seq: execution.operationSeq } };
  await conclude(plan, late, ended, output().text || readOutput(store, execution), () => followUp(plan, late));
}
