import type { Overview } from '../../contract/owner.ts';
import type { ServerWatch } from '../../contract/watching.ts';
import { type Application, listApplications } from '../../store/applications.ts';
import { readSetting } from '../../store/settings.ts';
import type { Store } from '../../store/store.ts';
import type { Stores } from '../../vault/stores.ts';
import { readAlerts } from '../checks/incidents/destinations.ts';
import { runningDeployment } from '../releases/running.ts';
import { observedResident, readResident } from './queries.ts';
import { describeUndelivered, residentStatus } from './status.ts';

export function serverWatch(stores: Stores, application: Application): ServerWatch {
  const { store } = stores;
  const { watch, round } = observedResident(store, application) ?? {};
  const status = residentStatus(stores, application);
  return {
    wanted: readResident(store, application.id).watchWanted || Boolean(watch),
    installed: watch
      ? { format: watch.format, host: watch.host, heartbeatHost: watch.heartbeatHost, seconds: watch.seconds }
      : null,
    checkedAt: (watch && round?.at) ?? null,
    problem: status?.nextStep ? `${status.found}. ${status.nextStep}` : null,
    alerts: readAlerts(store, application.id),
    webhook: readSetting(store, 'webhook'),
    isPossible: application.host?.kind === 'ssh' && runningDeployment(store, application) !== undefined,
  };
}

export function alertProblems(store: Store): Overview['alertProblems'] {
  const ownProblem = (application: Application) => {
    const resident = observedResident(store, application);
    const undelivered = resident && describeUndelivered(resident);
    return undelivered ? `${undelivered}.` : readAlerts(store, application.id)?.problem;
  };
  return [
    { applicationId: null, text: readSetting(store, 'webhook')?.problem },
    ...listApplications(store).map((application) => ({ applicationId: application.id, text: ownProblem(application) })),
  ].flatMap(({ applicationId, text }) => (text ? { applicationId, text } : []));
}
