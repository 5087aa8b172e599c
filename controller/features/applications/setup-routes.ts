/** The guided path of adding an application. How far it has come follows from what is stored, so nothing records that. */
import { createHash } from 'node:crypto';
import { Refusal } from '../../contract/refusal.ts';
import { setupRoutes } from '../../contract/routes/setup.ts';
import { changeApplication } from '../../store/applications.ts';
import { latestRequests } from '../../store/requests.ts';
import { applicationOf, handle } from '../feature.ts';
import { refusePreview } from '../projects/members.ts';
import { runningDeployment } from '../releases/running.ts';
import { looksLikeCredential } from '../variables/propose.ts';
import { type NewValue, storeValues } from '../variables/store-values.ts';
import { findingsOf } from './setup-findings.ts';
import { saveSource, sourceOf } from './setup-source.ts';

export const setupHandlers = [
  handle(setupRoutes.read, (request, backend) => {
    const application = applicationOf(request, backend);
    const requests = latestRequests(
      backend.store,
      { applicationId: application.id, chatId: application.mainChatId },
      50,
    );
    const newest = (...commands: string[]) => requests.findLast(({ command }) => commands.includes(command ?? ''));
    const release = newest('deploy', 'adopt');
    return {
      source: sourceOf(backend.store, application),
      serverRequest: newest('rent_server', 'install_docker')?.requestKey ?? null,
      releaseRequest: release?.requestKey ?? null,
      adopts: release?.command === 'adopt',
      nextRequestKey: uuidFrom(application.id + (requests.at(-1)?.requestKey ?? '')),
    };
  }),
  handle(setupRoutes.changeSource, async (request, backend) => {
    const { store, sources } = backend;
    const { name, ...source } = await request.body();
    if (source.repositoryUrl) await sources.checkAddress(source.repositoryUrl, request.signal);
    const application = applicationOf(request, backend);
    refusePreview(application, 'have another server or repository');
    if (runningDeployment(store, application))
      throw new Refusal(
        409,
        'It has been deployed. Change its repository under its Settings, General, or its files on Deployments.',
      );
    store.write(() => {
      changeApplication(store, application.id, { name });
      saveSource(backend, application, source);
    });
  }),
  handle(setupRoutes.findings, (request, backend) =>
    findingsOf(backend, applicationOf(request, backend), request.signal),
  ),
  handle(setupRoutes.saveValues, async (request, backend) => {
    const values = (await request.body()).values.map(
      ({ name, value, isSecret }): NewValue => ({
        name,
        value,
        kind: isSecret || looksLikeCredential(value) ? 'secret' : 'variable',
      }),
    );
    await storeValues(backend, applicationOf(request, backend), values);
  }),
];

const uuidFrom = (text: string) =>
  createHash('sha256')
    .update(text)
    .digest('hex')
    .replace(/(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
