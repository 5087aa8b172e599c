import { applicationRoutes } from '../../contract/routes/applications.ts';
import { addApplication, changeApplication, getApplication, listApplications } from '../../store/applications.ts';
import { readSetting, writeSetting } from '../../store/settings.ts';
import { appItem } from '../applications/views.ts';
import { handle } from '../feature.ts';
import { freePort, installSample } from './install.ts';

export const handlers = [
  // There is one sample. Asking again gives the one that exists.
  handle(applicationRoutes.addSample, async (_request, backend) => {
    const { store, stateDir } = backend;
    const port = await freePort();
    const existing = listApplications(store).find(({ id }) => id === readSetting(store, 'sampleApplicationId'));
    if (existing) return appItem(backend, existing);
    return store.write(() => {
      const { id } = addApplication(store, {
        name: 'Sample guestbook',
        repositoryUrl: null,
        permissionMode: 'pi-decides',
        host: { kind: 'local' },
      });
      changeApplication(store, id, { address: installSample(stateDir, port) });
      writeSetting(store, 'sampleApplicationId', id);
      return appItem(backend, getApplication(store, id));
    });
  }),
];
