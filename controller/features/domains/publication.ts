/** What the store knows of where an application is published, and of its last public check. */
import type { PublicCheck } from '../../contract/access.ts';
import { Refusal } from '../../contract/refusal.ts';
import { findEvent } from '../../ledger/history/log.ts';
import { rememberRecord } from '../../ledger/history/records.ts';
import type { Application } from '../../store/applications.ts';
import { domainSettings } from '../../store/settings.ts';
import type { Store } from '../../store/store.ts';
import { runningDeployment, serverOf } from '../releases/running.ts';
import { type CheckPlan, describeStep, firstProblem } from './public-check.ts';
import { type Publication, publicationsOn, savePublication } from './queries.ts';

/** Nothing, once the application has moved to another server. */
export function findPublication(store: Store, { id, host }: Application): Publication | undefined {
  return host ? publicationsOn(store, serverOf(host)).find(({ applicationId }) => applicationId === id) : undefined;
}

export function planCheck(store: Store, application: Application): CheckPlan {
  const { host } = application;
  if (host?.kind !== 'ssh')
    throw new Refusal(409, 'Only an application on a server can be public. Choose a server for this one first.');
  const { healthPath, publicPorts = [] } = runningDeployment(store, application)?.release.recipe ?? {};
  const domains = findPublication(store, application)?.domains ?? [];
  return { host, domains, healthPath, publicPorts, settings: domainSettings(store) };
}

/** Keeps a check, with a record that counts toward the application's condition. `check` must be redacted. */
export function keepCheck(
  store: Store,
  call: { applicationId: string; seq: number; executionId: string },
  { host, domains }: CheckPlan,
  check: PublicCheck,
): void {
  const { applicationId, seq: operationSeq } = call;
  const causes = [findEvent(store, applicationId, 'execution', call.executionId)];
  const problem = firstProblem(check);
  const statuses = { passed: 'verified', failed: 'failed', warning: 'warning', unknown: 'info' } as const;
  const wrong = { failed: 'failed', warning: 'needs attention', unknown: 'could not be checked', passed: '' };
  const well = domains[0] ? `https://${domains[0]} is public, with a valid certificate` : 'It is private';
  store.write(() =>
    rememberRecord(
      store,
      {
        id: savePublication(store, { applicationId, server: serverOf(host), domains, lastCheck: check }),
        applicationId,
        operationSeq,
        role: 'status',
        status: statuses[problem?.status ?? (domains.length > 0 ? 'passed' : 'unknown')],
        title: problem ? `Public check: ${problem.name} ${wrong[problem.status]}` : well,
        nextStep: problem?.fix ?? null,
        url: domains[0] ? `https://${domains[0]}` : null,
        body: check.steps.map((step) => `- ${describeStep(step)}`).join('\n'),
        // Closed ports say nothing of whether a private application is well.
        checks: check.steps
          .filter(
            ({ status }) =>
              status === 'failed' || (status === 'passed' && problem?.status !== 'unknown' && domains.length > 0),
          )
          .map(({ name, status }) => ({ name, passed: status === 'passed' })),
        establishedAt: check.checkedAt,
      },
      causes,
    ),
  );
}
