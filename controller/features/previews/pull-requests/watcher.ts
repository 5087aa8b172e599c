import type { Services } from '../../../operator/command.ts';
import type { Operator } from '../../../operator/operator.ts';
import { listConnections } from '../../../providers/connections.ts';
import { listApplications } from '../../../store/applications.ts';
import { getDeploymentSettings } from '../../../store/deployment-settings.ts';
import { listFollowed, saveProblem } from './queries.ts';
import { previewsPullRequests } from './status.ts';
import { startWatch, type Watch } from './watch.ts';

/**
 * Watches each production whose project previews pull requests. After the owner turns that off, the watch goes on until
 * the last of its previews has gone. Returns the way to stop.
 */
export function watchPullRequests(services: Services, operator: Operator): () => void {
  const { store, log } = services;
  /** By application. `terms` joins the settings that a watch depends on, and a change to them restarts it. */
  const watches = new Map<string, Watch & { terms: string }>();
  let pending: NodeJS.Immediate | undefined;

  function followSettings(): void {
    const wanted = new Map<string, string>();
    for (const application of listApplications(store)) {
      const { id, repositoryUrl } = application;
      const isOn = previewsPullRequests(store, application);
      if (isOn || listFollowed(store, id).length > 0) {
        const { intervalSeconds } = getDeploymentSettings(store, id);
        wanted.set(id, [isOn, repositoryUrl, intervalSeconds, listConnections(store).github?.connectedAt].join('\n'));
      } else saveProblem(store, id, undefined);
    }
    for (const [id, watch] of watches) {
      if (wanted.get(id) === watch.terms) continue;
      watch.close();
      watches.delete(id);
    }
    for (const [id, terms] of wanted) {
      watches.get(id)?.update();
      if (!watches.has(id)) watches.set(id, { ...startWatch(services, operator, id), terms });
    }
  }

  function soon(): void {
    pending ??= setImmediate(() => {
      pending = undefined;
      try {
        followSettings();
      } catch (error) {
        log('Pull requests could not be followed', error);
      }
    });
  }

  const unsubscribe = store.subscribe((change) => {
    const { topic } = change;
    if (topic === 'settings' || topic === 'application') soon();
    if (topic === 'conversation' && watches.has(change.applicationId)) soon();
  });
  soon();
  return () => {
    unsubscribe();
    clearImmediate(pending);
    for (const watch of watches.values()) watch.close();
  };
}
