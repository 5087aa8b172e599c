/** A command that is one job, after which the server is asked what is true, whatever the job said. */

import { messageOf } from '../contract/refusal.ts';
import { collectJob, runJob } from '../hosts/job.ts';
import { keepingOutput } from '../hosts/job-watch.ts';
import type { CallContext, CallEnd, Runner } from './command.ts';
import { asJob, type JobPlan, jobOf } from './job-command.ts';
import { describeJobEnd } from './job-result.ts';

export interface EndedJob<Observed> {
  job: CallEnd;
  /** Redacted. */
  output: string;
  observed: Observed;
}

interface Steps<Plan, Observed, Result> {
  /** The job's variables. It may still refuse. */
  environmentOf?(plan: Plan, context: CallContext): Record<string, string>;
  inspect(plan: Plan, context: CallContext): Promise<Observed>;
  /** Ends the sentence "Hallvi could not inspect the server afterwards, so …". */
  ifUnobserved: string;
  conclude(plan: Plan, context: CallContext, ended: EndedJob<Observed>): CallEnd<Result> | Promise<CallEnd<Result>>;
}

export function inspectedJob<Plan extends JobPlan, Observed, Result>(
  steps: Steps<Plan, Observed, Result>,
): Runner<Plan, Result> {
  async function follow(plan: Plan, context: CallContext, resuming: boolean): Promise<CallEnd<Result>> {
    const { watch, output } = keepingOutput(context);
    const launch = () => ({ command: plan.command, secrets: steps.environmentOf?.(plan, context) ?? {} });
    const target = jobOf(plan, context);
    const end = await (resuming ? collectJob(target, watch) : runJob(target, launch(), watch));
    const job = describeJobEnd(end, plan.timeoutSeconds);
    if (end.kind === 'not-sent') return job;

    const found = await steps.inspect(plan, context).then((observed) => ({ observed }), messageOf);
    context.quit.throwIfAborted();
    if (typeof found === 'string') {
      const summary = `${job.summary} Hallvi could not inspect the server afterwards, so ${steps.ifUnobserved}. ${found}`;
      return { ...job, status: 'interrupted', summary };
    }
    const ended = { job, output: context.vault.redact(output().text, { printed: true }), ...found };
    return { ...job, ...(await steps.conclude(plan, context, ended)) };
  }

  return {
    run: (plan, context) => follow(plan, context, false),
    resume: (plan, context) => follow(plan, context, true),
    cleanUp: asJob.cleanUp,
  };
}
