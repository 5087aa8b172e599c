/** What the commands that give the resident work share. */

import type { CallPreview, HostAddress, Risk } from '../../contract/owner.ts';
import { tail } from '../../contract/text.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import type { CallContext, CallEnd, PreparedCall, Runner } from '../../operator/command.ts';
import { inspectedJob } from '../../operator/inspected-job.ts';
import type { JobPlan } from '../../operator/job-command.ts';
import { collect } from './collect.ts';

export const usesDocker: Risk = {
  kind: 'root',
  text: 'The resident, a container that stays on the server, uses Docker, so it can control the whole server.',
};

export const installStep = 'Start the resident, unless it runs: one container for the server, which listens on no port';

export function preparedJob(
  host: HostAddress,
  command: string,
  shown: Pick<CallPreview, 'intent'> & Partial<CallPreview>,
): PreparedCall<JobPlan> {
  const local: Risk[] =
    host.kind === 'local' ? [{ kind: 'unconfined', text: 'Runs on this computer, with Docker.' }] : [];
  return {
    plan: { host, command, secrets: [], timeoutSeconds: 1_800, asRoot: false },
    preview: {
      details: [],
      secrets: [],
      ...shown,
      risks: [...(shown.risks ?? []), ...local],
      target: hostLabel(host),
      command,
    },
  };
}

export interface Ended {
  job: CallEnd;
  /** The end of its output, redacted. */
  said: string;
}

/** `environmentOf` gives the job's variables, and may still refuse. */
export function residentJob<Plan extends JobPlan, Result>(
  conclude: (plan: Plan, context: CallContext, ended: Ended) => CallEnd<Result>,
  environmentOf?: (plan: Plan, context: CallContext) => Record<string, string>,
): Runner<Plan, Result> {
  return inspectedJob<Plan, void, Result>({
    environmentOf,
    inspect: (_plan, context) => collect(context, context.application, context.quit),
    ifUnobserved: 'its result is not known',
    conclude: (plan, context, { job, output }) =>
      conclude(plan, context, { job, said: tail(output.trim(), 600).replace(/^.*=> /s, '') }),
  });
}

/** For a job that did not do its work. */
export const unfinished = ({ job, said }: Ended, headline: string): CallEnd => ({
  status: job.status === 'succeeded' ? 'failed' : job.status,
  summary: `${headline} ${(job.exitCode === 1 && said) || job.summary}`,
});
