import { repositoryRoutes } from '../../contract/routes/repository.ts';
import { applicationOf, handle } from '../feature.ts';

export const handlers = [
  handle(repositoryRoutes.branches, (request, backend) =>
    backend.sources.branches(applicationOf(request, backend), request.signal),
  ),
  handle(repositoryRoutes.access, (request, backend) => backend.sources.access(applicationOf(request, backend))),
  handle(repositoryRoutes.saveToken, async (request, backend) => {
    const { token } = await request.body();
    await backend.sources.saveToken(applicationOf(request, backend), token, request.signal);
  }),
  handle(repositoryRoutes.removeToken, (request, backend) =>
    backend.sources.removeToken(applicationOf(request, backend).id),
  ),
];
