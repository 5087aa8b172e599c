/** Runs a rehearsal that has passed the gate: send, one job, then read what it found. */

import { limits } from '../../contract/limits.ts';
import { messageOf, Refusal } from '../../contract/refusal.ts';
import { tail } from '../../contract/text.ts';
import { HostFailure } from '../../hosts/host.ts';
import { collectJob, type Job, type JobEnd, type JobWatch, removeJob, runJob } from '../../hosts/job.ts';
import { stopScript } from '../../hosts/job-scripts.ts';
import { keepingOutput } from '../../hosts/job-watch.ts';
import { giveUpAfterMs } from '../../operator/clean-up.ts';
import type { CallContext, CallEnd, Runner, Services } from '../../operator/command.ts';
import { describeJobEnd } from '../../operator/job-result.ts';
import { runLoneJob } from '../../operator/lone-job.ts';
import { createStepLog, readSteps } from '../../runtime/compose/deployment/steps.ts';
import { findApplication } from '../../store/applications.ts';
import { callOf } from '../releases/queries.ts';
import { storeGeneratedValues } from '../releases/recipe/template-values.ts';
import { send } from '../releases/run/deployment.ts';
import { keepTrying } from '../releases/run/recovery.ts';
import type { RehearsalPlan } from './plan.ts';
import { saveRehearsal } from './queries.ts';
import { describeReport, doubtsOf, findingsOf, type Report, readReport } from './report.ts';

const untouched = 'The real data was not touched.';

export const rehearsalRunner: Runner<RehearsalPlan, Report> = {
  async run(plan, context) {
    const { deployment } = plan;
    const log = createStepLog((text) => context.onOutput(() => ({ text, cut: false })));
    try {
      storeGeneratedValues(context, deployment.release.recipe);
      await send(deployment, context, log, AbortSignal.any([context.stop, context.quit]));
    } catch (error) {
      context.quit.throwIfAborted();
      if (context.stop.aborted)
        return { status: 'interrupted', summary: `The rehearsal was stopped. ${untouched}`, needsCleanUp: true };
      if (!(error instanceof Refusal || error instanceof HostFailure)) throw error;
      await runLoneJob(context.hosts.open(deployment.host), plan.removal, context.quit);
      return { status: 'failed', summary: `The rehearsal could not begin. ${messageOf(error)}`, needsCleanUp: true };
    }
    return follow(plan, context, (job, watch) => runJob(job, { command: deployment.scripts.job, secrets: {} }, watch));
  },

  resume: (plan, context) => follow(plan, context, collectJob),

  /** The job removes its own stack. One that was cut off has left a copy of the data. */
  async cleanUp(plan, context) {
    const { store, applicationId, quit } = context;
    const { createdAt } = callOf(store, context);
    const job = jobOf(plan, context);
    const removal = `(\n${stopScript(job.id)}\n)\n${plan.removal}`;
    await keepTrying(
      async () => (await runLoneJob(job.host, removal, quit)) === undefined,
      () => Boolean(findApplication(store, applicationId)) && Date.now() - Date.parse(createdAt) < giveUpAfterMs,
      quit,
    );
    await removeJob(job, quit);
  },
};

function jobOf({ deployment }: RehearsalPlan, { hosts, executionId }: Services & { executionId: string }): Job {
  const seconds = { timeoutSeconds: limits.longestTimeoutSeconds, graceSeconds: 600 };
  return { id: executionId, host: hosts.open(deployment.host), ...seconds, asRoot: false };
}

async function follow(
  plan: RehearsalPlan,
  context: CallContext,
  attach: (job: Job, watch: JobWatch) => Promise<JobEnd>,
): Promise<CallEnd<Report>> {
  const { store, vault, application, executionId } = context;
  const { watch, output } = keepingOutput(context);
  const end = await attach(jobOf(plan, context), watch);
  const { commit } = plan.deployment.release;
  const subject = `The rehearsal of ${commit.slice(0, 7)}`;
  const job = { ...describeJobEnd(end, limits.longestTimeoutSeconds), needsCleanUp: true };
  if (end.kind !== 'exited' || end.exitCode > 128)
    return {
      ...job,
      status: job.status === 'failed' && end.kind !== 'exited' ? 'failed' : 'interrupted',
      summary: `${subject} did not finish. ${job.summary} ${untouched} Hallvi removes what is left of its scratch stack.`,
    };

  const steps = readSteps(output().text);
  const report = end.exitCode === 0 ? readReport(steps, commit) : undefined;
  saveRehearsal(
    store,
    { applicationId: application.id, executionId, subject: plan.subject },
    report && vault.redactJson(report, ownFields),
  );
  // A log is redacted before it is shortened, which could cut a secret in two.
  const excerpt = (text = '') => tail(vault.redact(text), 1_400);
  if (!report) {
    const step = steps.find(({ status }) => status !== 'done');
    return {
      ...job,
      summary: `${subject} failed${step ? ` at the step “${step.name}”` : ''}. ${untouched}\n${excerpt(step?.output)}`,
    };
  }
  const lines = [
    `${subject} ${doubtsOf(report).length > 0 ? 'passed only in part' : 'passed'}, on the backup ${report.backup}.`,
    ...describeReport(report),
    ...findingsOf(steps).map((output) => excerpt(output)),
  ];
  return { ...job, summary: lines.filter(Boolean).join('\n'), result: report, ownFields };
}

const ownFields = ['commit', 'backup'];
