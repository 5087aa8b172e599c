import { autoDeployRoutes } from '../../contract/routes/auto-deploy.ts';
import { answerCards } from '../../operator/cards.ts';
import { applicationOf, handle } from '../feature.ts';
import { changeDeploymentSettings, getDeploymentSettings } from '../../store/deployment-settings.ts';
import { describeSettings, settleChange } from './settings.ts';
import { branchWatch } from './view.ts';

export const handlers = [
  handle(autoDeployRoutes.read, (request, backend) => branchWatch(backend, applicationOf(request, backend))),
  handle(autoDeployRoutes.change, async (request, backend) => {
    const { store, operator } = backend;
    const input = await request.body();
    const change = await settleChange(backend, applicationOf(request, backend), input, request.signal);
    const application = applicationOf(request, backend);
    store.write(() => {
      changeDeploymentSettings(store, application.id, change);
      const news = `The owner chose how to deploy. ${describeSettings(getDeploymentSettings(store, application.id))}`;
      if (input.mode) answerCards(store, operator, application.id, { kind: 'deployment' }, news);
    });
    return branchWatch(backend, application);
  }),
  handle(autoDeployRoutes.checkNow, async (request, backend) => {
    await backend.watcher.look(applicationOf(request, backend).id);
    return branchWatch(backend, applicationOf(request, backend));
  }),
];
