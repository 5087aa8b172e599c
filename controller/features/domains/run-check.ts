/** Plans a public check from what the store knows, runs it for a call, and saves its result. */

import { setTimeout as sleep } from 'node:timers/promises';
import type { PublicCheck } from '../../contract/access.ts';
import { Refusal } from '../../contract/refusal.ts';
import { domainUrl, mainDomain, namesOf, type Site } from '../../contract/sites.ts';
import { findEvent } from '../../ledger/history/log.ts';
import { rememberRecord } from '../../ledger/history/records.ts';
import type { CallContext, CallEnd } from '../../operator/command.ts';
import type { Application } from '../../store/applications.ts';
import { domainSettings } from '../../store/settings.ts';
import type { Store } from '../../store/store.ts';
import { findStack } from '../releases/queries.ts';
import { runningDeployment, serverOf } from '../releases/running.ts';
import { noCertificateYet } from './certificate-check.ts';
import { type CheckPlan, describeStep, firstProblem, runPublicCheck } from './public-check.ts';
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

/** While Caddy is still obtaining a certificate, it checks again for up to `waitSeconds`. */
export async function checkFromOutside(plan: CheckPlan, context: CallContext, waitSeconds: number): Promise<CallEnd> {
  const { store, vault, hosts, operation, stop, quit } = context;
  const signal = AbortSignal.any([stop, quit]);
  const deadline = performance.now() + waitSeconds * 1_000;
  let result = await runPublicCheck(hosts, plan, signal);
  while (firstProblem(result)?.found === noCertificateYet && performance.now() < deadline) {
    await sleep(1_000, undefined, { signal });
    result = await runPublicCheck(hosts, plan, signal);
  }
  saveCheck(
    store,
    { ...operation, executionId: context.executionId },
    plan,
    vault.redactJson(result, ['status', 'checkedAt']),
  );

  const problem = firstProblem(result);
  // A domain whose DNS could not be read was not visited at all.
  const visited = plan.domains.every((domain) => result.steps.some(({ name }) => name === `HTTPS of ${domain}`));
  return {
    status: problem?.status === 'failed' || !visited ? 'failed' : 'succeeded',
    summary: problem ? `Public check: ${describeStep(problem)}` : 'Every step of the public check passed.',
    output: result.steps.map(describeStep).join('\n'),
  };
}

/** Saves a check, with a record that counts toward the application's condition. `check` must be redacted. */
export function saveCheck(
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
