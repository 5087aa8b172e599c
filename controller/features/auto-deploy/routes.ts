import { autoDeployRoutes } from '../../contract/routes/auto-deploy.ts';
import { answerCards } from '../../operator/cards.ts';
import { changeDeploymentSettings, getDeploymentSettings } from '../../store/deployment-settings.ts';
import { applicationOf, handle } from '../feature.ts';
import { describeSettings, resolveChange } from './settings.ts';
import { branchWatch } from './view.ts';

export const handlers = [
  handle(autoDeployRoutes.read, (request, backend) => branchWatch(backend, applicationOf(request, backend))),
  handle(autoDeployRoutes.change, async (request, backend) => {
    const { store, operator } = backend;
    const input = await request.body();
    const change = await resolveChange(backend, applicationOf(request, backend), input, request.signal);
    const application = applicationOf(request, backend);
    store.write(() => {
      changeDeploymentSettings(store, application.id, change);
      const answer = `The owner chose how to deploy. ${describeSettings(getDeploymentSettings(store, application.id))}`;
      if (input.mode) answerCards(store, operator, application.id, { kind: 'deployment' }, answer);
    });
    return branchWatch(backend, application);
  }),
  handle(autoDeployRoutes.checkNow, async (request, backend) => {
    await backend.watcher.check(applicationOf(request, backend).id);
    return branchWatch(backend, applicationOf(request, backend));
  }),
];
