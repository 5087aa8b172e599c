import { Refusal } from '../../contract/refusal.ts';
import { adoptionRoutes } from '../../contract/routes/adoption.ts';
import { HostFailure } from '../../hosts/host.ts';
import { applicationOf, type Feature, handle } from '../feature.ts';
import { adopt, listComposeProjects } from './commands.ts';
import { projectsOn } from './projects.ts';

const handlers = [
  handle(adoptionRoutes.projects, async (request, backend) => {
    const application = applicationOf(request, backend);
    const projects = await projectsOn({ ...backend, application }, request.signal).catch((error) => {
      throw error instanceof HostFailure ? new Refusal(503, error.message) : error;
    });
    return { projects };
  }),
];

/** Taking over a Compose project that already runs. */
export const adoptionFeature = { commands: [listComposeProjects, adopt], handlers } satisfies Feature;
