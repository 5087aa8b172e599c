import type { ComposeProject } from '../../contract/adoption.ts';
import { counted } from '../../contract/text.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import { listProjects } from '../../runtime/compose/adoption/projects.ts';
import { type Application, listApplications } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { hostOf } from '../releases/plan.ts';
import { findStack } from '../releases/queries.ts';
import { runningDeployment } from '../releases/running.ts';

/** The Compose projects on an application's server. */
export async function projectsOn(
  { store, hosts, application }: { store: Store; hosts: Hosts; application: Application },
  signal: AbortSignal,
): Promise<ComposeProject[]> {
  const projects = await listProjects({ host: hosts.open(hostOf(application)), signal });
  return projects.map((project) => ({
    ...project,
    application: holderOf(store, application, project.name)?.name ?? null,
  }));
}

/** The application whose stack has that name. The one that asks may try again for as long as it runs nothing. */
export function holderOf(store: Store, asking: Application, project: string): Application | undefined {
  return listApplications(store).find(
    (it) => findStack(store, it.id)?.name === project && (it.id !== asking.id || runningDeployment(store, it)),
  );
}

export function describeProject(project: ComposeProject): string {
  const { name, folder, services, running, containers, deployedByHallvi, application } = project;
  const origin = deployedByHallvi
    ? 'deployed by a Hallvi, with no application here'
    : `in ${folder || 'an unknown folder'}`;
  const state = `${running} of ${counted(containers, 'container')} running`;
  return `${name}: ${services.join(', ')}; ${state}; ${application ? `already the application ${application}` : origin}`;
}
