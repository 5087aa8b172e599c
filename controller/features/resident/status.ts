/** Whether the resident is doing what it was given, as of when the server was last observed. */

import { ago } from '../../contract/time.ts';
import type { Finding } from '../../contract/watching.ts';
import type { Application } from '../../store/applications.ts';
import type { Stores } from '../../vault/stores.ts';
import { serverDestination } from '../checks/incidents/destinations.ts';
import { type ObservedResident, observedResident, readResident } from './queries.ts';
import { digestOf } from './watch-file.ts';
import { isChecking } from './who-tells.ts';

type Status = Omit<Finding, 'check' | 'name'>;

const warning = (found: string, nextStep: string): Status => ({ status: 'warning', found, nextStep });

/** Nothing, if it has no work here but backups, which have a check of their own. */
export function residentStatus(stores: Stores, application: Application): Status | undefined {
  const resident = observedResident(stores.store, application);
  const { watch = null, round, schedules = [], isNeeded = false } = resident ?? {};
  if (resident?.isRunning === false && (watch || isNeeded || schedules.length > 0)) {
    const found = 'The resident is not running, so the server runs no schedules and sends no alerts';
    return { status: 'failed', found, nextStep: 'Send: /run docker start hallvi-resident' };
  }
  if (resident?.overdue) {
    const found = `The scheduled job ${resident.overdue} is overdue, and the server has not started it`;
    return {
      status: 'failed',
      found,
      nextStep: 'Unless a restore is under way, send: /run docker restart hallvi-resident',
    };
  }
  if (!resident || !watch) {
    const { watchWanted } = readResident(stores.store, application.id);
    return watchWanted ? warning('This server does not watch the application yet', 'Send /watch on.') : undefined;
  }

  const undelivered = describeUndelivered(resident);
  if (undelivered) return warning(undelivered, 'Correct the address under Alerts if need be, and send /watch on.');
  const destination = serverDestination(stores, application.id);
  if (!destination || digestOf(destination) !== watch.digest)
    return warning(`The server still tells ${watch.host}, as it was set before`, 'Send /watch on, or /watch off.');
  if (!round) return { status: 'unknown', found: 'The server has not made its first round of checks' };
  const age = ago(Date.parse(resident.observedAt) - Date.parse(round.at));
  if (isChecking(resident)) return { status: 'passed', found: `The server watches it too, and last checked ${age}` };
  return {
    status: 'failed',
    found: `The server last checked it ${age}`,
    nextStep: 'Send: /run docker restart hallvi-resident',
  };
}

export function describeUndelivered({ watch, webhookProblem, heartbeatProblem }: ObservedResident): string | null {
  if (watch && webhookProblem) return `The webhook at ${watch.host} ${webhookProblem}`;
  return watch?.heartbeatHost && heartbeatProblem
    ? `The heartbeat at ${watch.heartbeatHost} ${heartbeatProblem}`
    : null;
}
