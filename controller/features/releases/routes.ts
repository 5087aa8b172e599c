import { Refusal } from '../../contract/refusal.ts';
import { releaseRoutes } from '../../contract/routes/releases.ts';
import { HostFailure } from '../../hosts/host.ts';
import { readUnkeptData } from '../../runtime/compose/deployment/data-risks.ts';
import { refusalDetail } from '../auto-deploy/attempts.ts';
import { applicationOf, handle } from '../feature.ts';
import { observeStack } from './inspect.ts';
import { findDeployment, findStack } from './queries.ts';
import { keepRecipe } from './recipe/save.ts';
import { recordServices } from './records.ts';
import { lastObserved } from './running.ts';
import { deploymentDetail, deployments } from './views.ts';

/** These only read, or change settings. The screens' buttons send requests, as any agent would. */
export const handlers = [
  handle(releaseRoutes.deployments, (request, backend) => {
    const count = Math.min(Math.trunc(request.query().count ?? 20), 500);
    return deployments(backend, applicationOf(request, backend), count);
  }),
  handle(releaseRoutes.deployment, (request, backend) => {
    const [{ id }, { deploymentId }] = [applicationOf(request, backend), request.params];
    const found = findDeployment(backend.store, id, deploymentId);
    const detail = found ? deploymentDetail(backend, found) : refusalDetail(backend.store, id, deploymentId);
    if (!detail) throw new Refusal(404, 'This application has no such deployment.');
    return detail;
  }),
  handle(releaseRoutes.saveRecipe, async (request, backend) => {
    const recipe = await request.body();
    return keepRecipe(backend, applicationOf(request, backend).id, recipe, 'owner');
  }),
  handle(releaseRoutes.services, async (request, backend) => {
    const { store, vault, operator } = backend;
    const application = applicationOf(request, backend);
    const { id, mainChatId } = application;
    const { found, problem } = await observeStack(backend, application, request.signal);
    // Work under way may have taken a service down on purpose.
    if (found && operator.status({ applicationId: id, chatId: mainChatId }) === 'idle')
      recordServices(store, id, found);
    const observed = lastObserved(store, application);
    const answer = { services: observed?.services ?? [], observedAt: observed?.observedAt ?? null, problem };
    return vault.redactJson(answer, ['name', 'role', 'state', 'health', 'ports', 'startedAt', 'observedAt']);
  }),
  handle(releaseRoutes.unkeptData, async (request, backend) => {
    const { store, hosts, vault } = backend;
    const application = applicationOf(request, backend);
    const stack = findStack(store, application.id);
    if (!stack || !application.host || !lastObserved(store, application)?.currentId) return { unkept: [] };
    const unkept = await readUnkeptData(hosts.open(application.host), stack.name, request.signal).catch((error) => {
      throw error instanceof HostFailure ? new Refusal(503, error.message) : error;
    });
    return vault.redactJson({ unkept }, ['service']);
  }),
];
