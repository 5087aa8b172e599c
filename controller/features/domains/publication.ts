/** Planning a public check from what the store knows, and keeping its result. */
import type { PublicCheck } from '../../contract/access.ts';
import { Refusal } from '../../contract/refusal.ts';
import { domainUrl, mainDomain, namesOf, type Site } from '../../contract/sites.ts';
import { findEvent } from '../../ledger/history/log.ts';
import { rememberRecord } from '../../ledger/history/records.ts';
import type { Application } from '../../store/applications.ts';
import { domainSettings } from '../../store/settings.ts';
import type { Store } from '../../store/store.ts';
import { findStack } from '../releases/queries.ts';
import { runningDeployment, serverOf } from '../releases/running.ts';
import { type CheckPlan, describeStep, firstProblem } from './public-check.ts';
import { savePublicCheck, siteOf } from './queries.ts';

export function planCheck(store: Store, application: Application, site: Site = siteOf(store, application)): CheckPlan {
  const { host } = application;
  if (host?.kind !== 'ssh')
    throw new Refusal(409, 'Only an application on a server can be public. Choose a server for this one first.');
  const { healthPath, publicPorts = [] } = runningDeployment(store, application)?.release.recipe ?? {};
  const stack = findStack(store, application.id)?.name;
  return {
    host,
    stack,
    site,
    domains: namesOf(site.domains),
    healthPath,
    publicPorts,
    settings: domainSettings(store),
  };
}

/** Keeps a check, with a record that counts toward the application's condition. `check` must be redacted. */
export function keepCheck(
  store: Store,
  call: { applicationId: string; seq: number; executionId: string },
  { host, domains, site }: CheckPlan,
  check: PublicCheck,
): void {
  const { applicationId, seq: operationSeq } = call;
  const causes = [findEvent(store, applicationId, 'execution', call.executionId)];
  const problem = firstProblem(check);
  const statuses = { passed: 'verified', failed: 'failed', warning: 'warning', unknown: 'info' } as const;
  const wrong = { failed: 'failed', warning: 'needs attention', unknown: 'could not be checked', passed: '' };
  const main = site && mainDomain(site.domains);
  const url = main ? domainUrl(main) : domains[0] ? `https://${domains[0]}` : null;
  const well = url ? `${url} is public, with a valid certificate` : 'It is private';
  store.write(() =>
    rememberRecord(
      store,
      {
        id: savePublicCheck(store, applicationId, serverOf(host), check),
        applicationId,
        operationSeq,
        role: 'status',
        status: statuses[problem?.status ?? (domains.length > 0 ? 'passed' : 'unknown')],
        title: problem ? `Public check: ${problem.name} ${wrong[problem.status]}` : well,
        nextStep: problem?.fix ?? null,
        url,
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
