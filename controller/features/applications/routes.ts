import { Refusal } from '../../contract/refusal.ts';
import { applicationRoutes } from '../../contract/routes/applications.ts';
import { modeLabels, stricterMode } from '../../contract/wire.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import { reviseMode, reviseReleasesAsk } from '../../ledger/history/settings.ts';
import { answerCards } from '../../operator/cards.ts';
import {
  addApplication,
  changeApplication,
  getApplication,
  listApplications,
  loosestPreviewMode,
} from '../../store/applications.ts';
import { changeWatch } from '../checks/queries/watches.ts';
import { applicationOf, handle } from '../feature.ts';
import { refusePreview } from '../projects/members.ts';
import { moveApplication } from '../servers/move.ts';
import { overview } from './overview.ts';
import { removeApplication } from './removal.ts';
import { setupHandlers } from './setup-routes.ts';
import { saveSource } from './setup-source.ts';
import { appItem, inspection } from './views.ts';

export const handlers = [
  ...setupHandlers,
  handle(applicationRoutes.overview, (_request, backend) => overview(backend)),
  handle(applicationRoutes.add, async ({ body, signal }, backend) => {
    const { host, name, permissionMode, checkIntervalSeconds, ...source } = await body();
    if (source.repositoryUrl) await backend.sources.checkAddress(source.repositoryUrl, signal);
    const adopted = host ? await backend.hosts.adopt(host) : null;
    const application = backend.store.write(() => {
      const added = addApplication(backend.store, { name, permissionMode, repositoryUrl: null, host: adopted });
      saveSource(backend, added, source);
      return getApplication(backend.store, added.id);
    });
    changeWatch(backend.store, application.id, { checkIntervalSeconds });
    return appItem(backend, application);
  }),
  handle(applicationRoutes.change, async (request, backend) => {
    const { store, operator, hosts } = backend;
    const application = applicationOf(request, backend);
    const { id, parentId } = application;
    const { host: hostInput, permissionMode, bypassSeconds, releasesAsk, ...rest } = await request.body();
    const { checkIntervalSeconds, investigateIncidents, ...fields } = rest;
    if (hostInput || fields.repositoryUrl !== undefined)
      refusePreview(application, 'have another server or repository');
    const loosest = parentId && loosestPreviewMode(store, parentId);
    if (permissionMode && loosest && stricterMode(permissionMode, loosest) !== permissionMode)
      throw new Refusal(
        409,
        `A preview’s mode is at most ${modeLabels[loosest]}. Choose a looser one for previews on the project’s screen.`,
      );
    if (fields.repositoryUrl && fields.repositoryUrl !== application.repositoryUrl)
      await backend.sources.checkAddress(fields.repositoryUrl, request.signal);
    const host = hostInput && (await hosts.adopt(hostInput));
    const lapsesAt = bypassSeconds ? new Date(Date.now() + bypassSeconds * 1_000).toISOString() : null;
    store.write(() => {
      if (host) moveApplication(store, id, host);
      changeApplication(store, id, fields);
      changeWatch(store, id, { checkIntervalSeconds, investigateIncidents });
      if (permissionMode) reviseMode(store, id, permissionMode, lapsesAt);
      if (releasesAsk !== undefined) reviseReleasesAsk(store, id, releasesAsk);
      if (host)
        answerCards(
          store,
          operator,
          id,
          { kind: 'host' },
          `The owner chose where this application runs: ${hostLabel(host)}.`,
        );
    });
    if (fields.address) backend.checks.checkSoon(id);
    return appItem(backend, applicationOf(request, backend));
  }),
  handle(applicationRoutes.remove, (request, backend) =>
    removeApplication(backend, backend.operator, applicationOf(request, backend).id),
  ),
  handle(applicationRoutes.list, (_request, backend) => ({
    applications: listApplications(backend.store).map((each) => appItem(backend, each)),
  })),
  handle(applicationRoutes.inspect, (request, backend) => inspection(backend, applicationOf(request, backend))),
];
