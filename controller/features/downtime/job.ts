/** What /down, /up, /maintenance and /teardown share. */

import { z } from 'zod';
import type { CallPreview, HostAddress } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import { tail } from '../../contract/text.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import type { CallContext, CallEnd, CommandContext, PreparedCall, Runner } from '../../operator/command.ts';
import { type EndedJob, inspectedJob } from '../../operator/inspected-job.ts';
import type { JobPlan } from '../../operator/job-command.ts';
import { askDocker } from '../../runtime/compose/ask.ts';
import { readSteps } from '../../runtime/compose/deployment/steps.ts';
import { downtimeScript, parseDowntimes, type ServedStack } from '../../runtime/compose/downtime.ts';
import { listDowntimes } from '../../store/downtimes.ts';
import { inspectStack, rememberObserved } from '../releases/inspect.ts';
import { findStack, listLinks, type ObservedStack } from '../releases/queries.ts';
import { hostOf, runningDeployment } from '../releases/running.ts';
import { rememberDowntimes } from './stopped.ts';

export interface DowntimePlan extends JobPlan {
  stack: string;
  linkPort: number;
}

export const stateResult = z.object({
  state: z.enum(['up', 'down', 'maintenance', 'teardown']),
  since: z.string().nullable(),
});

export type StateEnd = CallEnd<z.output<typeof stateResult>>;

export function succeeded({ store, application }: CommandContext, summary: string): StateEnd {
  const [{ kind: state = 'up' as const, since = null } = {}] = listDowntimes(store, application.id);
  return { status: 'succeeded', summary, result: { state, since }, ownFields: ['state', 'since'] };
}

/** The running release, as the proxy serves it. */
export function servedRelease({ store, application }: CommandContext) {
  const host = hostOf(application);
  const [stack, running] = [findStack(store, application.id), runningDeployment(store, application)];
  if (!stack || !running) throw new Refusal(409, 'No release of this application is on its server. Send /deploy.');
  const { recipe } = running.release;
  const site: ServedStack = {
    stack: stack.name,
    linkPort: stack.linkPort,
    local: host.kind === 'local',
    links: listLinks(store, application.id),
    host: recipe.host,
    http: recipe.http !== false,
  };
  return { host, site, release: running.release };
}

export function preparedJob(
  host: HostAddress,
  { stack, linkPort }: Pick<DowntimePlan, 'stack' | 'linkPort'>,
  command: string,
  shown: Pick<CallPreview, 'intent' | 'steps'> & Partial<CallPreview>,
): PreparedCall<DowntimePlan> {
  return {
    plan: { host, stack, linkPort, command, secrets: [], timeoutSeconds: 3_600, graceSeconds: 600, asRoot: false },
    preview: { details: [], risks: [], ...shown, target: hostLabel(host), command, secrets: [] },
  };
}

export type Ended = EndedJob<ObservedStack>;

export function downtimeJob<Plan extends DowntimePlan, Result>(
  conclude: (plan: Plan, context: CallContext, ended: Ended) => Promise<CallEnd<Result>> | CallEnd<Result>,
): Runner<Plan, Result> {
  return inspectedJob<Plan, [ObservedStack, string], Result>({
    inspect: ({ host, stack }, { hosts, quit }) =>
      Promise.all([
        inspectStack(hosts, host, stack, quit),
        askDocker(hosts.open(host), downtimeScript(stack), { signal: quit }),
      ]),
    ifUnobserved: 'send it again to be sure',
    conclude(plan, context, { observed: [observed, printed], ...ended }) {
      const { store, application } = context;
      store.write(() => {
        rememberObserved(store, application.id, observed);
        rememberDowntimes(store, application.id, parseDowntimes(printed));
      });
      return conclude(plan, context, { ...ended, observed });
    },
  });
}

/** For a job that did not do its work: `headline`, and then why. */
export function unfinished({ job, output }: Ended, headline: string): CallEnd {
  const said = readSteps(output).at(-1)?.output;
  return {
    status: job.status === 'succeeded' ? 'failed' : job.status,
    summary: `${headline}\n${job.exitCode === 1 && said ? tail(said, 1_200) : job.summary}`,
  };
}

export const warningsIn = ({ output }: Ended): string[] => output.match(/(?<=^Warning: ).+/gm) ?? [];
