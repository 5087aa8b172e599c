/** Which release has the traffic, and whether it answers through its private link. */

import { get } from 'node:http';
import { describeDowntime } from '../../../contract/downtime.ts';
import {
  type DeploymentResult,
  endpointName,
  hostAdvice,
  isDown,
  mayRefuseHost,
  troubleOf,
} from '../../../contract/releases.ts';
import { checkAgent } from '../../../runtime/compose/proxy/access-log.ts';
import { findStop } from '../../downtime/stopped.ts';
import type { DeploymentContext } from '../context.ts';
import { linksOf, linkUrl } from '../links/addresses.ts';
import type { DeploymentPlan } from '../plan.ts';
import { findDeployment, type ObservedStack } from '../queries.ts';
import type { Serving } from '../records.ts';
import { describeRelease } from '../running.ts';

export async function visit(
  plan: Pick<DeploymentPlan, 'linkPort'>,
  { store, application, quit }: Pick<DeploymentContext, 'store' | 'application' | 'quit'>,
  observed: ObservedStack,
): Promise<Serving> {
  const stop = findStop(store, application.id);
  if (stop) return { kind: 'nothing', stop };
  const release = observed.currentId && findDeployment(store, application.id, observed.currentId)?.release;
  if (!release) return { kind: 'nothing' };
  const { healthPath, http } = release.recipe;
  if (http === false)
    return { kind: 'no-http', release, answers: !observed.services.some((it) => it.role === 'web' && isDown(it)) };
  const signal = AbortSignal.any([quit, AbortSignal.timeout(10_000)]);
  return new Promise((resolve) => {
    const answered = (answers: boolean, answer: string) => resolve({ kind: 'release', release, answers, answer });
    get(
      linkUrl(plan.linkPort) + (healthPath ?? '/'),
      { signal, agent: false, headers: { 'user-agent': checkAgent } },
      (response) => {
        const status = response.statusCode ?? 0;
        answered(status < (healthPath ? 400 : 500), `HTTP ${status}`);
        response.destroy();
      },
    ).on('error', (error) => answered(false, signal.aborted ? 'no answer in 10 s' : error.message));
  });
}

export function describeServing(
  { linkPort, links }: Pick<DeploymentPlan, 'linkPort' | 'links'>,
  result: DeploymentResult,
  serving: Serving,
): string {
  if (serving.kind === 'unobserved') return `Hallvi could not inspect the server afterwards. ${serving.reason}`;
  if (serving.kind === 'nothing')
    return serving.stop ? `${describeDowntime(serving.stop)}, as before.` : 'No release is running.';
  const subject = result === 'live' ? 'It' : `It took no traffic: ${describeRelease(serving.release)}`;
  if (serving.kind === 'no-http') return `${subject} is ${serving.answers ? 'running' : 'down'}.`;
  const { recipe } = serving.release;
  return [
    serving.answers
      ? `${subject} answers at ${linkUrl(linkPort)} (${serving.answer}).`
      : `${subject} should answer at ${linkUrl(linkPort)}, but does not (${serving.answer}).`,
    ...(mayRefuseHost(Number(serving.answer.slice('HTTP '.length))) ? [hostAdvice] : []),
    ...linksOf(recipe, links).map((link) => `${endpointName(link)} is at ${linkUrl(link.linkPort)}.`),
  ].join(' ');
}

/** The web service can answer while another is down, such as a worker that did not survive a power cut. */
export function describeDownServices({ services }: ObservedStack): string {
  const down = services
    .filter((service) => service.role !== 'web' && isDown(service))
    .map((service) => `${service.name} (${troubleOf(service)})`);
  return down.length > 0 ? `Down or unhealthy: ${down.join(', ')}. /logs may say why.` : '';
}
