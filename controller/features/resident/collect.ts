/** Reads the resident's journals into the store. It changes nothing on the server, and stores no line twice. */

import type { Hosts } from '../../hosts/hosts.ts';
import { answerSeconds, askDocker } from '../../runtime/compose/ask.ts';
import { inspectResidentScript, isResidentRunningScript } from '../../runtime/compose/resident/scripts.ts';
import type { Application } from '../../store/applications.ts';
import { now, type Store } from '../../store/store.ts';
import type { Stores } from '../../vault/stores.ts';
import { endIncident } from '../checks/incidents/events.ts';
import { droppedByServer } from '../checks/queries/incidents.ts';
import { fillGap } from '../checks/queries/samples.ts';
import { followGuardsRollback, takeVerdict } from '../guard/verdict.ts';
import { findStack } from '../releases/queries.ts';
import { serverOf } from '../releases/running.ts';
import { takeRuns } from '../schedules/runs.ts';
import { takeIncident } from './incidents.ts';
import { observedResident, saveObservedResident } from './queries.ts';
import { type Report, readReport } from './report.ts';

/** Hallvi counts as having been away if it has restarted since the last inspection, or if that was this long ago. */
const absenceMs = 10 * 60_000;

export interface Inspection {
  askedAt: string;
  printed: string;
  isRunning: boolean | null;
}

/** Nothing, if the application has never been released. */
export function inspectionScript(store: Store, application: Application): string | undefined {
  const stack = application.host && findStack(store, application.id)?.name;
  return stack ? inspectResidentScript(stack, observedResident(store, application)?.cursors ?? {}) : undefined;
}

/** Reads the journals to their end. It rejects as `askDocker` does. */
export async function collect(
  context: Stores & { hosts: Hosts },
  application: Application,
  signal: AbortSignal,
): Promise<void> {
  for (let hasMore = true; hasMore; ) {
    const script = inspectionScript(context.store, application);
    if (!script || !application.host) return;
    const askedAt = now();
    const both = `(\n${script}\n) && running=$(\n${isResidentRunningScript(answerSeconds)}\n) && echo "resident $running"`;
    const printed = await askDocker(context.hosts.open(application.host), both, { signal });
    hasMore = takeInspection(context, application, { askedAt, printed, isRunning: /^resident \S/m.test(printed) });
  }
}

/** Stores what one answer holds, with the cursors, in one transaction. Says whether there is more to read. */
export function takeInspection(stores: Stores, application: Application, inspection: Inspection): boolean {
  const { store, vault } = stores;
  const { id, host } = application;
  const { askedAt, printed, isRunning } = inspection;
  const before = observedResident(store, application);
  // An inspection that began later has overtaken this one. A time in the future is a clock that has been put back.
  if (before && before.observedAt > askedAt && before.observedAt <= now()) return false;
  const stack = findStack(store, id)?.name ?? '';
  const report = readReport(printed, { stack, at: askedAt, cursors: before?.cursors ?? {} });

  store.write(() => {
    if (report && host) {
      takeJournals(stores, application, report);
      followGuardsRollback(store, application, report.current, askedAt);
      const { webhookProblem, heartbeatProblem } = report.state;
      saveObservedResident(store, id, {
        ...report.state,
        webhookProblem: webhookProblem && vault.redact(webhookProblem),
        heartbeatProblem: heartbeatProblem && vault.redact(heartbeatProblem),
        server: serverOf(host),
        observedAt: askedAt,
        isRunning,
      });
    } else if (before) saveObservedResident(store, id, null);
    // A resident that was down at two inspections in a row will not close its incidents. Hallvi's own checks take over.
    const stillOpen = isRunning === false && before?.isRunning === false ? [] : (report?.open ?? []);
    if (!report?.hasMore)
      for (const incident of droppedByServer(store, id, stillOpen))
        endIncident(store, incident, { ending: 'superseded' });
  });
  return report?.hasMore ?? false;
}

function takeJournals(stores: Stores, application: Application, report: Report): void {
  const { store } = stores;
  const lastSeen = Date.parse(observedResident(store, application)?.observedAt ?? '');
  takeRuns(stores, application.id, report.runs, lastSeen < Math.max(performance.timeOrigin, Date.now() - absenceMs));
  for (const event of report.events) {
    if (event.type === 'guard') takeVerdict(stores, application, event);
    else takeIncident(stores, application.id, event);
  }
  // Hallvi is about to take this minute's sample itself.
  const thisMinute = Math.floor(Date.now() / 60_000) * 60;
  for (const { at, ...measures } of report.samples) if (at < thisMinute) fillGap(store, application.id, at, measures);
}
