/** The owner gets one message an incident, also when both the server and Hallvi notice it. */
import { limits } from '../../contract/limits.ts';
import type { Incident } from '../../contract/watching.ts';
import { getApplication } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { readWatch } from '../checks/queries/watches.ts';
import { type ObservedResident, observedResident } from './queries.ts';

const checkedByServer = ['outage', 'errors', 'disk', 'certificate', 'backups', 'cluster'];

/** Whether the resident had made a recent round of checks when it was last inspected. */
export function isChecking({ watch, round, isRunning, observedAt }: ObservedResident): boolean {
  if (!watch || !round || isRunning === false) return false;
  return Date.parse(observedAt) - Date.parse(round.at) < 2 * (round.seconds + limits.checkServerSeconds) * 1_000;
}

/**
 * A server that watches sends the alert. Hallvi sends those that it cannot: that the server is gone, or a fault that its
 * later rounds do not show, such as one in the network on the way to it. An incident that ends before then gets no alert.
 */
export function whoTells(store: Store, incident: Incident): 'hallvi' | 'not-yet' | 'nobody' {
  const { applicationId, kind, raisedBy, confirmedAt, endedAt } = incident;
  if (raisedBy !== 'checks' || !checkedByServer.includes(kind)) return 'hallvi';
  const application = getApplication(store, applicationId);
  const resident = observedResident(store, application);
  if (!resident?.round || !isChecking(resident) || resident.webhookProblem) return 'hallvi';
  const isReached = readWatch(store, applicationId).reading?.findings.some(
    ({ check, status }) => check === 'server' && status === 'passed',
  );
  if (incident.checks.includes('server') || (application.host?.kind === 'ssh' && !isReached)) return 'hallvi';
  if (endedAt) return 'nobody';
  // Both read one access log, so they cannot disagree on errors. For other kinds, one round may pass by chance.
  const { at, seconds, unwell } = resident.round;
  const disagrees =
    kind !== 'errors' && Date.parse(at) > Date.parse(confirmedAt) + seconds * 1_000 && !unwell.includes(kind);
  return disagrees ? 'hallvi' : 'not-yet';
}
