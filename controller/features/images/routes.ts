import { imageRoutes } from '../../contract/routes/images.ts';
import { listLogins, removeLogin, saveLogin } from '../../vault/registry-logins.ts';
import { applicationOf, handle } from '../feature.ts';
import { canBackUp } from '../releases/backup-first.ts';
import { readImageCheck } from './queries.ts';

export const handlers = [
  handle(imageRoutes.images, (request, backend) => {
    const application = applicationOf(request, backend);
    const check = readImageCheck(backend.store, application.id);
    return {
      check: check ? { release: check.release, checkedAt: check.checkedAt, images: check.images } : null,
      backsUp: canBackUp(backend.store, application) ?? null,
      logins: listLogins({ ...backend, application }),
    };
  }),
  handle(imageRoutes.saveLogin, async (request, backend) => {
    const login = await request.body();
    saveLogin({ ...backend, application: applicationOf(request, backend) }, login);
  }),
  handle(imageRoutes.removeLogin, (request, backend) =>
    removeLogin({ ...backend, application: applicationOf(request, backend) }, request.params.registry),
  ),
];
