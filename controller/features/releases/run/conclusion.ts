/** How a deployment ended. That is decided by which release has the traffic, and by the exit code only if that is unknown. */

import { describeDowntime, waysToEnd } from '../../../contract/downtime.ts';
import { messageOf } from '../../../contract/refusal.ts';
import type { DeploymentResult } from '../../../contract/releases.ts';
import { domainUrl, mainDomain } from '../../../contract/sites.ts';
import type { JobEnd } from '../../../hosts/job.ts';
import { findEvent } from '../../../ledger/history/log.ts';
import { readUnkeptData } from '../../../runtime/compose/deployment/data-risks.ts';
import { warningLabel } from '../../../runtime/compose/recipe/warnings.ts';
import { changeApplication, getApplication } from '../../../store/applications.ts';
import { findDowntime } from '../../../store/downtimes.ts';
import { siteOf } from '../../domains/queries.ts';
import { endStop } from '../../downtime/stopped.ts';
import { describeTerms } from '../../guard/report.ts';
import { collect } from '../../resident/collect.ts';
import { readResident } from '../../resident/queries.ts';
import type { ConclusionContext } from '../context.ts';
import { inspectStack, rememberObserved } from '../inspect.ts';
import { linkUrl } from '../links/addresses.ts';
import type { DeploymentPlan } from '../plan.ts';
import { findDeployment, type ObservedStack } from '../queries.ts';
import { recordDeployment, recordServices, type Serving } from '../records.ts';
import { describeEnd } from './describe-end.ts';
import { recordResult } from './result.ts';
import { describeDownServices, describeServing, visit } from './serving.ts';

export interface Conclusion {
  result: DeploymentResult;
  summary: string;
  exitCode?: number;
}

/** `whenLive` is for a conclusion that no call follows: what it says can only go into the deployment's record. */
export async function conclude(
  plan: DeploymentPlan,
  context: ConclusionContext,
  end: JobEnd,
  output: string,
  whenLive?: () => Promise<string>,
): Promise<Conclusion> {
  const { store, hosts, application, quit } = context;
  const observed = await inspectStack(hosts, plan.host, plan.stack, quit).catch(messageOf);
  quit.throwIfAborted();
  if (typeof observed !== 'string' && observed.currentId && observed.currentId === plan.guard?.rollback?.id)
    return concludeRolledBack(plan, context, observed);
  const result = resultOf(plan, end, typeof observed === 'string' ? undefined : observed);

  store.write(() => {
    recordResult(store, application.id, plan.id, result);
    if (typeof observed !== 'string') rememberObserved(store, application.id, observed);
    if (result === 'live') endStop(store, application.id);
    const [{ address }, link] = [getApplication(store, application.id), linkUrl(plan.linkPort)];
    if (result === 'live' && (!address || address === link)) {
      const wanted = plan.release.recipe.http === false ? null : link;
      if (wanted !== address) changeApplication(store, application.id, { address: wanted });
    }
  });
  const hasResident = plan.installsResident || readResident(store, application.id).observed;
  const [serving, unkept]: [Serving, string, unknown?] =
    typeof observed === 'string'
      ? [{ kind: 'unobserved', reason: observed }, '']
      : await Promise.all([
          visit(plan, context, observed),
          result === 'live' ? warnOfUnkeptData(plan, context, observed) : '',
          // If this fails, the next round of checks tries again.
          hasResident ? collect(context, application, quit).catch(() => {}) : undefined,
        ]);
  quit.throwIfAborted();

  const { headline, cause, nextStep } = describeEnd(plan, result, end, output, (text) =>
    context.vault.redact(text, { printed: true }),
  );
  const state = describeServing(plan, result, serving);
  const { notes: aboutCommit = [], buildNotes = [] } = plan.release.recipe;
  const warnings = aboutCommit.flatMap(({ label, value }) => (label === warningLabel ? value : []));
  const notes = plan.kind === 'deploy' ? [...(plan.review?.notes ?? []), ...warnings, ...buildNotes] : [];
  const { guard } = findDeployment(store, application.id, plan.id) ?? {};
  const domain = mainDomain(siteOf(store, application).domains);
  const summary = [
    `${headline}. ${state}`,
    typeof observed !== 'string' && serving.kind !== 'nothing' && describeDownServices(observed),
    result === 'live' && domain && `Its public address is ${domainUrl(domain)}.`,
    result === 'live' && describeDowntimes(plan, context),
    result === 'live' &&
      guard &&
      `${describeTerms(guard)} /status gives its verdict, as does this request when it is read again.`,
    serving.kind === 'unobserved' ? cause?.replace(serving.reason, '').trim() : cause,
    ...(result === 'live' ? (output.match(/(?<=^Warning: )The (server|old replicas) .*/gm) ?? []) : []),
    unkept,
    result === 'live' && (await whenLive?.())?.trim(),
    ...notes,
  ]
    .filter(Boolean)
    .join('\n');
  const body = context.vault.redact(summary);
  const causes = [findEvent(store, application.id, 'release', context.executionId)];
  recordDeployment(store, application.id, {
    result,
    serving,
    headline,
    nextStep,
    hasUnkeptData: unkept !== '',
    body,
    operationSeq: context.operation.seq,
    causes,
  });
  if (typeof observed !== 'string') recordServices(store, application.id, observed, causes);
  return { result, summary, ...(end.kind === 'exited' && { exitCode: end.exitCode }) };
}

/** For a release that went live while Hallvi was off, and that the guard has since rolled back. */
async function concludeRolledBack(
  plan: DeploymentPlan,
  context: ConclusionContext,
  observed: ObservedStack,
): Promise<Conclusion> {
  const { store, application, quit } = context;
  store.write(() => {
    recordResult(store, application.id, plan.id, 'live');
    rememberObserved(store, application.id, observed);
  });
  await collect(context, application, quit).catch(() => quit.throwIfAborted());
  const found = findDeployment(store, application.id, plan.id)?.guard?.verdict?.summary;
  return {
    result: 'failed',
    summary: found ?? `Release ${plan.release.number} took the traffic, and the server’s guard rolled it back.`,
  };
}

/** Says so if the release has started a stopped application, or if maintenance still turns visitors away. */
function describeDowntimes(
  { endsDowntime: ended }: DeploymentPlan,
  { store, application }: Pick<ConclusionContext, 'store' | 'application'>,
): string {
  const maintenance = findDowntime(store, application.id, 'maintenance');
  return [
    ended?.kind === 'down' && 'It had been stopped, and now runs again.',
    ended?.kind === 'teardown' && 'It had been torn down, so it has no domain and no backup plan until you add them.',
    maintenance && `${describeDowntime(maintenance)}. ${waysToEnd.maintenance}`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function resultOf(plan: DeploymentPlan, end: JobEnd, observed: ObservedStack | undefined): DeploymentResult {
  if (observed ? observed.currentId === plan.id : end.kind === 'exited' && end.exitCode === 0) return 'live';
  if (end.kind === 'unknown') return 'unknown';
  if (end.kind === 'stopped' || end.kind === 'never-started') return observed ? 'stopped' : 'unknown';
  return 'failed';
}

/** Names data that is in no volume, so that the owner hears of it at the first release, while there is nothing to lose. */
async function warnOfUnkeptData(
  { host, stack }: DeploymentPlan,
  { hosts, quit }: Pick<ConclusionContext, 'hosts' | 'quit'>,
  { services }: ObservedStack,
): Promise<string> {
  const unkept = await readUnkeptData(hosts.open(host), stack, quit).catch(() => []);
  // What a cluster's replicas have is in the old ones, which are still stopping.
  return unkept
    .filter(({ service }) => services.some((it) => it.name === service && it.role !== 'job' && !it.instances))
    .map(
      ({ service, what, path }) =>
        `Not kept: ${service} has ${what} at ${path}, which is in no volume. Mount one there.`,
    )
    .join('\n');
}
