import type { ScheduleItem, Schedules } from '../../contract/schedules.ts';
import { describeTimes } from '../../runtime/compose/resident/cron.ts';
import type { Application } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { findStop } from '../downtime/stopped.ts';
import { lastObserved } from '../releases/running.ts';
import { observedResident, readResident } from '../resident/queries.ts';
import { latestRuns } from './queries.ts';

export function schedulesOf(store: Store, application: Application, runs: number): Schedules {
  const { observed } = readResident(store, application.id);
  const problem = whyNotRunning(store, application);
  return {
    schedules: (observed?.schedules ?? []).map((schedule) => ({
      ...schedule,
      nextAt: problem ? null : schedule.nextAt,
      when: describeTimes(schedule),
      runs: latestRuns(store, application.id, schedule.name, runs),
    })),
    observedAt: observed?.observedAt ?? null,
    problem: observed?.schedules.length ? problem : null,
    services: stayingServices(store, application),
  };
}

function whyNotRunning(store: Store, application: Application): string | null {
  const resident = observedResident(store, application);
  if (!resident)
    return 'These are on the server that the application has left. Its first release on the new one brings them along.';
  if (findStop(store, application.id)) return 'No job runs while the application is stopped.';
  return resident.isRunning === false ? 'The resident is not running. Send: /run docker start hallvi-resident' : null;
}

export const stayingServices = (store: Store, application: Application): string[] =>
  (lastObserved(store, application)?.services ?? []).flatMap(({ name, role }) => (role === 'job' ? [] : name));

/** Such as "The next run is on Fri, 1 Jan, 04:30 (Europe/Berlin)." */
export function describeNextRun({ paused, nextAt, timezone = 'UTC' }: ScheduleItem): string {
  if (!nextAt) return paused ? 'It is paused.' : 'No run is planned.';
  const parts = {
    weekday: 'short',
    day: 'numeric',
    month: 'short',
    year: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
  } as const;
  return `The next run is on ${new Date(nextAt).toLocaleString('en-GB', { ...parts, timeZone: timezone })} (${timezone}).`;
}
