import type { HostAddress } from '../contract/owner.ts';
import { collectJob, type Job, removeJob, runJob } from '../hosts/job.ts';
import { storedValues } from '../vault/environment.ts';
import type { Runner, Services } from './command.ts';
import { describeJobEnd } from './job-result.ts';

export interface JobPlan {
  host: HostAddress;
  command: string;
  secrets: string[];
  timeoutSeconds: number;
  graceSeconds?: number;
  asRoot: boolean;
}

/** The rest of a command whose call is one script, run as a job. */
export type JobRunner = Required<Omit<Runner<JobPlan>, 'whileInterrupted'>>;

export const asJob: JobRunner = {
  async run(plan, context) {
    const launch = { command: plan.command, secrets: storedValues(context, plan.secrets) };
    return describeJobEnd(await runJob(jobOf(plan, context), launch, context), plan.timeoutSeconds);
  },

  resume: async (plan, context) => describeJobEnd(await collectJob(jobOf(plan, context), context), plan.timeoutSeconds),

  cleanUp: (plan, context) => removeJob(jobOf(plan, context), context.quit),
};

export function jobOf(
  { host, timeoutSeconds, graceSeconds, asRoot }: JobPlan,
  { hosts, executionId }: Services & { executionId: string },
): Job {
  return { id: executionId, host: hosts.open(host), timeoutSeconds, graceSeconds, asRoot };
}
