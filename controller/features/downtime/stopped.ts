/** What other features need to know of an application that is stopped on purpose. */
import { type Downtime, describeDowntime, waysToEnd } from '../../contract/downtime.ts';
import { Refusal } from '../../contract/refusal.ts';
import { beginDowntime, endDowntime, findDowntime, listDowntimes } from '../../store/downtimes.ts';
import type { Store } from '../../store/store.ts';

/** It is stopped or torn down, so none of its containers should run. */
export function findStop(store: Store, applicationId: string): Downtime | undefined {
  return listDowntimes(store, applicationId).find(({ kind }) => kind !== 'maintenance');
}

/** `needs` begins a sentence, as in "A backup needs". */
export function refuseWhileStopped(store: Store, applicationId: string, needs: string): void {
  const stop = findStop(store, applicationId);
  if (stop)
    throw new Refusal(409, `${describeDowntime(stop)}. ${needs} the application running. ${waysToEnd[stop.kind]}`);
}

export function endStop(store: Store, applicationId: string): void {
  endDowntime(store, applicationId, 'teardown');
  endDowntime(store, applicationId, 'down');
}

/** Stores what the server reports. A teardown that deleted the data leaves no marker there, so only a release ends one. */
export function rememberDowntimes(
  store: Store,
  applicationId: string,
  observed: Pick<Downtime, 'kind' | 'since'>[],
): void {
  const isTornDown = observed.some(({ kind }) => kind === 'teardown');
  store.write(() => {
    for (const kind of ['teardown', 'down', 'maintenance'] as const) {
      const found = observed.find((each) => each.kind === kind && !(isTornDown && kind === 'down'));
      if (found && !findDowntime(store, applicationId, kind)) beginDowntime(store, applicationId, found);
      if (!found && kind !== 'teardown') endDowntime(store, applicationId, kind);
    }
  });
}
