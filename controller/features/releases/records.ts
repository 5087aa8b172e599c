/** Two records that go into an application's condition: how its latest deployment ended, and which services are down. */

import type { Downtime } from '../../contract/downtime.ts';
import { type DeploymentResult, isDown, troubleOf } from '../../contract/releases.ts';
import type { Cause } from '../../ledger/history/log.ts';
import { forgetRecord, rememberRecord } from '../../ledger/history/records.ts';
import type { Release } from '../../runtime/compose/release.ts';
import { activeRecords, type StoredRecord } from '../../store/records.ts';
import { now, type Store } from '../../store/store.ts';
import { findStop } from '../downtime/stopped.ts';
import { linkUrl } from './links/addresses.ts';
import { findStack, type ObservedStack } from './queries.ts';

/** What has the traffic now, and how it answered through the private link. */
export type Serving =
  | { kind: 'unobserved'; reason: string }
  | { kind: 'nothing'; stop?: Downtime }
  /** It answers no HTTP. `answers` says whether its main service is up. */
  | { kind: 'no-http'; release: Release; answers: boolean }
  | { kind: 'release'; release: Release; answers: boolean; answer: string };

/** Its texts are redacted. */
interface Ended {
  result: DeploymentResult;
  serving: Serving;
  headline: string;
  /** In place of the usual advice after a failure. */
  nextStep?: string;
  /** Some of the running release's data is in no mount. */
  hasUnkeptData: boolean;
  body: string;
  operationSeq: number;
  causes: Cause[];
}

/** Says how the latest deployment ended. */
export function recordDeployment(store: Store, applicationId: string, ended: Ended): void {
  const stack = findStack(store, applicationId);
  if (!stack) return;
  const { serving, body, operationSeq } = ended;
  rememberRecord(
    store,
    {
      ...verdict(ended),
      id: stack.recordId,
      applicationId,
      operationSeq,
      role: 'status',
      url: serving.kind === 'release' ? linkUrl(stack.linkPort) : null,
      checks: 'answers' in serving ? [{ name: checkNames[serving.kind], passed: serving.answers }] : [],
      establishedAt: now(),
      body,
    },
    ended.causes,
  );
}

const unobserved = ', and the server did not answer';

/** Whether the latest deployment ended with its server out of reach, so that another release may run than Hallvi saw. */
export function endedUnobserved(store: Store, applicationId: string): boolean {
  return deploymentRecord(store, applicationId)?.title.endsWith(unobserved) ?? false;
}

export function deploymentRecord(store: Store, applicationId: string): StoredRecord | undefined {
  const recordId = findStack(store, applicationId)?.recordId;
  return activeRecords(store, applicationId).find(({ id }) => id === recordId);
}

const checkNames = { release: 'The private link answers', 'no-http': 'Its main service is up' };

function verdict({
  result,
  serving,
  headline,
  nextStep = logAdvice,
  hasUnkeptData,
}: Ended): Pick<StoredRecord, 'status' | 'title' | 'nextStep'> {
  if (serving.kind === 'unobserved')
    return { status: 'warning', title: headline + unobserved, nextStep: 'Check that it is on.' };
  const running = serving.kind !== 'nothing';
  if (running && !serving.answers)
    return {
      status: 'failed',
      title: `Release ${serving.release.number} ${serving.kind === 'release' ? 'does not answer' : 'is down'}`,
      nextStep: restartAdvice,
    };
  if (hasUnkeptData)
    return {
      status: 'warning',
      title: `${headline}, with data that is in no volume`,
      nextStep: 'The Overview names it, under Services.',
    };
  if (result === 'live' || result === 'stopped')
    return { status: running ? 'verified' : 'info', title: headline, nextStep: null };
  return { status: running ? 'warning' : 'failed', title: headline, nextStep };
}

const logAdvice = 'Read its log in Deployments, fix the cause, and send it again.';
const restartAdvice = 'Send /restart, or ask Pi to look.';

/** Names the services that were seen to be down, for as long as any is. */
export function recordServices(
  store: Store,
  applicationId: string,
  { services, observedAt }: ObservedStack,
  causes: Cause[] = [],
): void {
  const id = findStack(store, applicationId)?.servicesRecordId;
  const down = findStop(store, applicationId) ? [] : services.filter(isDown);
  if (!id || down.length === 0) {
    const earlier = activeRecords(store, applicationId).find((record) => record.id === id);
    if (earlier) forgetRecord(store, earlier, causes);
    return;
  }
  rememberRecord(
    store,
    {
      id,
      applicationId,
      operationSeq: null,
      title: `Down or unhealthy: ${down.map(({ name }) => name).join(', ')}`,
      status: 'failed',
      role: 'status',
      nextStep: restartAdvice,
      url: null,
      checks: [],
      establishedAt: observedAt,
      body: down.map((service) => `${service.name}: ${troubleOf(service)}`).join('\n'),
    },
    causes,
  );
}

/** Called when the checks found every service up at `at`. It drops the failures that were recorded before then. */
export function retireOutdatedRecords(store: Store, applicationId: string, at: string, addressAnswers: boolean): void {
  const stack = findStack(store, applicationId);
  for (const record of activeRecords(store, applicationId).filter(({ updatedAt }) => updatedAt < at)) {
    const didNotAnswer = record.id === stack?.recordId && record.checks.some(({ passed }) => !passed);
    if (record.id === stack?.servicesRecordId || (didNotAnswer && addressAnswers)) forgetRecord(store, record, []);
  }
}
