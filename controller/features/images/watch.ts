/** Checks each running release's images soon after it goes live, and then once a day. */
import { Refusal } from '../../contract/refusal.ts';
import type { Services } from '../../operator/command.ts';
import { type Application, getApplication, listApplications } from '../../store/applications.ts';
import { isChanging } from '../checks/subject.ts';
import { runningDeployment } from '../releases/running.ts';
import { askRegistries, recordCheck, retireNotice } from './check.ts';
import { deleteImageCheck, readImageCheck } from './queries.ts';

const roundMs = 10 * 60_000;
const dayMs = 86_400_000;

/** Returns the way to stop. */
export function watchImages(services: Services): () => void {
  const { store } = services;
  const quit = new AbortController();
  const runningRelease = (application: Application) => runningDeployment(store, application)?.release.number;

  function isDue(application: Application): boolean {
    if (application.parentId || !runningRelease(application) || isChanging(services, application)) return false;
    const last = readImageCheck(store, application.id);
    return !last || (last.images.length > 0 && Date.now() - Date.parse(last.checkedAt) >= dayMs);
  }

  async function check(application: Application): Promise<void> {
    const { running, images } = await askRegistries({ ...services, application }, quit.signal);
    quit.signal.throwIfAborted();
    if (runningRelease(getApplication(store, application.id)) === running.number)
      recordCheck(services, application.id, running.number, images);
  }

  async function round(): Promise<void> {
    for (const application of listApplications(store).filter(isDue)) {
      await check(application).catch((error) => {
        // A server that is out of reach is asked again in the next round.
        if (!(error instanceof Refusal || quit.signal.aborted)) services.log('Checking for newer images failed', error);
      });
      if (quit.signal.aborted) return;
    }
    timer.refresh();
  }

  /** A check is of one release, so it is dropped when another takes the traffic. */
  function forgetIfOutdated(applicationId: string): void {
    const last = readImageCheck(store, applicationId);
    if (!last || last.release === runningRelease(getApplication(store, applicationId))) return;
    store.write(() => {
      deleteImageCheck(store, applicationId);
      retireNotice(store, applicationId, last.recordId);
    });
  }

  const timer = setTimeout(round, roundMs);
  const unsubscribe = store.subscribe(
    (change) => change.topic === 'application' && forgetIfOutdated(change.applicationId),
  );
  return () => {
    quit.abort();
    unsubscribe();
    clearTimeout(timer);
  };
}
