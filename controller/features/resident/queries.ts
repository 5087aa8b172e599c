import type { ObservedSchedule } from '../../contract/schedules.ts';
import type { WatchFile } from '../../runtime/compose/resident/scripts.ts';
import type { Application } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { serverOf } from '../releases/running.ts';

/** What a server last showed of its resident's work for one application. Its texts are redacted. */
export interface ObservedResident {
  server: string;
  observedAt: string;
  /** Null if Docker did not say. */
  isRunning: boolean | null;
  /** The running release has schedules or a guard. */
  isNeeded: boolean;
  watch: WatchFile | null;
  /** Its last round of checks, by this computer's clock, and the kinds of check that did not pass in it. */
  round: { at: string; seconds: number; unwell: string[] } | null;
  /** Each follows the name of a host, as in "answered the server with HTTP 404". */
  webhookProblem: string | null;
  heartbeatProblem: string | null;
  schedules: ObservedSchedule[];
  /** A job that should have started long ago, by the server's own clock. */
  overdue?: string;
  /** The deployments that it is guarding. */
  guarding: string[];
  /** The number of the last line that has been read of each journal. */
  cursors: Record<string, number>;
}

/** `observed` may be of a server that the application has left. */
export function readResident(
  store: Store,
  applicationId: string,
): { watchWanted: boolean; observed: ObservedResident | null } {
  const sql = 'SELECT watchWanted, observed FROM residents WHERE applicationId = ?';
  const row = store.get<{ watchWanted: number; observed: string | null }>(sql, applicationId);
  return { watchWanted: row?.watchWanted === 1, observed: JSON.parse(row?.observed ?? 'null') };
}

/** Of the application's present server. */
export function observedResident(store: Store, { id, host }: Application): ObservedResident | undefined {
  const { observed } = readResident(store, id);
  return observed && host && observed.server === serverOf(host) ? observed : undefined;
}

export function saveObservedResident(store: Store, applicationId: string, observed: ObservedResident | null): void {
  store.run(
    'INSERT INTO residents (applicationId, observed) VALUES (?, ?) ON CONFLICT DO UPDATE SET observed = excluded.observed',
    ...[applicationId, observed && JSON.stringify(observed)],
  );
  store.announce({ topic: 'checks' });
}

export function setWatchWanted(store: Store, applicationId: string, wanted: boolean): void {
  store.run(
    'INSERT INTO residents (applicationId, watchWanted) VALUES (?, ?) ON CONFLICT DO UPDATE SET watchWanted = excluded.watchWanted',
    ...[applicationId, Number(wanted)],
  );
  store.announce({ topic: 'application', applicationId });
}
