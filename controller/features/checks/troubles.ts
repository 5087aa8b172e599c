import { isNotice, raisesIncident, type Trouble } from '../../contract/watching.ts';
import type { Application } from '../../store/applications.ts';
import { activeRecords } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import { findStack, latestDeployments } from '../releases/queries.ts';
import { beforeIncident, failureIn, isOnlyAWarning, readEvidence } from './condition.ts';
import { isRaisedByServer, kindOf } from './list.ts';

const screens: Record<string, Trouble['screen']> = {
  backups: 'backups',
  deployment: 'deployments',
  guard: 'deployments',
};
const screenOf = (kind: string) => screens[kind] ?? 'overview';

/** Every current failure, each once. The condition names only the worst. */
export function troublesOf(store: Store, application: Application): Trouble[] {
  const { incidents, reading, stale, downtime } = readEvidence(store, application);
  const troubles = new Map<string, Trouble>();
  const add = (trouble: Trouble) => troubles.has(trouble.kind) || troubles.set(trouble.kind, trouble);

  for (const incident of incidents) {
    const { kind, title, nextStep, startedAt: since } = incident;
    const tone = isNotice(incident) || isOnlyAWarning(incident, reading) ? 'warning' : 'bad';
    add({ kind, tone, title, nextStep, since, screen: screenOf(kind) });
  }
  // As in an incident, a later check names the cause of what an earlier one found.
  for (const finding of reading && !stale ? reading.findings.toReversed() : []) {
    if (!raisesIncident(finding) || (isRaisedByServer(finding.check) && incidents.length > 0)) continue;
    const { check, nextStep = null } = finding;
    const kind = kindOf(check);
    const title = beforeIncident(finding);
    const since = reading?.streaks[kind]?.since ?? reading?.at ?? null;
    add({ kind, tone: 'warning', title, nextStep, since, screen: screenOf(kind) });
  }
  if (downtime) return [...troubles.values()];

  const { recordId, servicesRecordId } = findStack(store, application.id) ?? {};
  for (const record of activeRecords(store, application.id)) {
    const { id, status, checks, nextStep, establishedAt, updatedAt } = record;
    const failure = failureIn(record);
    const isDown = id === servicesRecordId || (id === recordId && checks.some(({ passed }) => !passed));
    const kind = isDown ? 'outage' : id === recordId ? 'deployment' : `record ${id}`;
    const trouble = { kind, nextStep, since: establishedAt ?? updatedAt, screen: screenOf(kind) };
    if (failure && troubles.get(kind)?.tone !== 'bad') troubles.set(kind, { ...trouble, tone: 'bad', title: failure });
    // After a failed release the old one serves, so its record only warns.
    else if (id === recordId && status === 'warning' && lastReleaseFailed(store, application))
      add({ ...trouble, tone: 'warning', title: record.title });
  }
  return [...troubles.values()];
}

const lastReleaseFailed = (store: Store, { id }: Application) => latestDeployments(store, id, 1)[0]?.result !== 'live';
