/** Whether a release backs the data up before it changes anything. */
import type { Release } from '../../runtime/compose/release.ts';
import type { Application } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { readBackups } from '../backups/queries.ts';
import { lastObserved, serverOf } from './running.ts';

/** Undefined if the running release has no data. */
export function canBackUp(store: Store, application: Application): boolean | undefined {
  const services = lastObserved(store, application)?.services ?? [];
  if (!application.host || !services.some(({ mounts }) => mounts.some(({ writable }) => writable))) return undefined;
  const { plan, seen } = readBackups(store, application.id);
  return plan?.server === serverOf(application.host) && !seen?.awaitsRestore;
}

/** Undefined if the release migrates no data. A stock image may do that as it starts, and nothing says whether it does. */
export function backsUpFirst(store: Store, application: Application, { recipe, source }: Release): boolean | undefined {
  const hasJobs = lastObserved(store, application)?.services.some(({ role }) => role === 'job');
  if (!(recipe.migrate || recipe.jobs?.length || hasJobs || source === 'files')) return undefined;
  return canBackUp(store, application) && readBackups(store, application.id).plan?.settings.beforeMigrations;
}

/** Whether a backup stops a service or runs a dump command in one. Otherwise it needs only the databases running. */
export function needsEveryService(store: Store, { id }: Application): boolean {
  const { stop = [], dump = [] } = readBackups(store, id).plan?.settings ?? {};
  return stop.length + dump.length > 0;
}
