/** The server's incidents become Hallvi's. One that both have noticed is kept once. */

import { limits } from '../../contract/limits.ts';
import { head, plainText, tail } from '../../contract/text.ts';
import type { Finding } from '../../contract/watching.ts';
import { findEvent } from '../../ledger/history/log.ts';
import type { Store } from '../../store/store.ts';
import type { Stores } from '../../vault/stores.ts';
import { beginIncident, endIncident } from '../checks/incidents/events.ts';
import { findOverlapping, findServerIncident, leaveToServer, openIncidents } from '../checks/queries/incidents.ts';
import { evidenceText, latestRegression } from '../guard/report.ts';
import { lastFailedRun } from '../schedules/queries.ts';
import { type IncidentEvent, pastMoment } from './report.ts';

const nextSteps: Record<string, string> = {
  outage: 'Read its logs, send /restart, or have Pi investigate.',
  errors: 'Traffic lists the paths that fail. Read its logs, or send /rollback if a release caused it.',
  disk: 'Ask Pi what fills it.',
  certificate: '/check-public says what stands in the way.',
  cluster: '/cluster says how each server is, and what to do.',
  backups: 'The Backups screen says why.',
  schedule: 'Read its output in Settings, Schedules. The next run that succeeds ends this.',
  guard: 'Deployments has the evidence. Fix the cause, and deploy again.',
};

export function takeIncident({ store, vault }: Stores, applicationId: string, event: IncidentEvent): void {
  const known = findServerIncident(store, applicationId, event.id);
  const at = pastMoment(event.at);
  if (event.type === 'end') {
    if (known && !known.endedAt) endIncident(store, known, { ending: event.ending, at, told: event.told });
    return;
  }
  if (known) return;

  const { kind, tone: status } = event;
  const startedAt = pastMoment(event.since);
  const open = openIncidents(store, applicationId).find((each) => each.kind === kind);
  // Only one of a kind can be open.
  const same =
    findOverlapping(store, applicationId, kind, startedAt, at) ?? (open?.raisedBy === 'checks' ? open : undefined);
  if (same) {
    leaveToServer(store, same, event.id, event.told);
    return;
  }
  if (open) endIncident(store, open, { ending: 'superseded' });

  const [family = kind, name] = kind.split(':');
  const title = head(plainText(vault.redact(event.title)), limits.findingCharacters);
  const { detail, cause } = evidenceOf(store, applicationId, family, name);
  const finding: Finding = { check: kind, name: 'On the server', status, found: title, detail };
  const fields = {
    applicationId,
    kind,
    title,
    nextStep: nextSteps[family] ?? null,
    checks: [kind],
    evidence: [finding],
  };
  const incident = beginIncident(store, { ...fields, startedAt, confirmedAt: at, raisedBy: 'server' }, [cause]);
  leaveToServer(store, incident, event.id, event.told);
}

/** A run or a verdict is stored before the incident that it leads to. */
function evidenceOf(store: Store, applicationId: string, family: string, name = '') {
  if (family === 'schedule') {
    const detail = tail(lastFailedRun(store, applicationId, name)?.output ?? '', limits.findingCharacters);
    return { detail: detail || undefined, cause: findEvent(store, applicationId, 'schedule', name) };
  }
  const guarded = family === 'guard' ? latestRegression(store, applicationId) : undefined;
  return {
    detail: guarded && evidenceText(guarded.evidence),
    cause: guarded && findEvent(store, applicationId, 'guard', guarded.deploymentId),
  };
}
