/** Which of a server's Compose projects an application may adopt. */
import type { ComposeProject } from '../../contract/adoption.ts';
import { Refusal } from '../../contract/refusal.ts';
import { counted } from '../../contract/text.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import { listProjects } from '../../runtime/compose/adoption/projects.ts';
import { type Application, listApplications } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import type { ReleaseContext } from '../releases/context.ts';
import { findStack, lastLiveDeployment, otherAdoptedProject } from '../releases/queries.ts';
import { describeRelease, hostOf, runningDeployment } from '../releases/running.ts';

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

/** The application whose stack has that name. `asking` does not count while it runs no release, so that it can retry. */
function holderOf(store: Store, asking: Application, project: string): Application | undefined {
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

/** Called before the approval and again after it, which may be much later. */
export function refuseIfTaken({ store, application }: ReleaseContext, name: string): void {
  const running = runningDeployment(store, application)?.release;
  if (running)
    throw new Refusal(
      409,
      `This application already runs ${describeRelease(running)}. To adopt another project, add an application for it.`,
    );
  const holder = holderOf(store, application, name);
  if (holder) throw new Refusal(409, `${name} is already the application ${holder.name}.`);
  const other = findStack(store, application.id)?.name !== name && otherAdoptedProject(store, application.id, name);
  if (other)
    throw new Refusal(
      409,
      `This application has the variables, secrets and recipe that were imported from ${other}, and ${name} would get them too. Add a new application to adopt ${name}.`,
    );
}

/** A stack's name is in its backups and its proxy's routes, so an application that has used one keeps it. */
export function refuseSecondName({ store, application }: ReleaseContext, name: string): void {
  if (findStack(store, application.id)?.name !== name && lastLiveDeployment(store, application.id))
    throw new Refusal(409, `This application has had releases of its own. Add a new application to adopt ${name}.`);
}

export async function noSuchProject(context: ReleaseContext, name: string, signal: AbortSignal): Promise<Refusal> {
  const names = (await projectsOn(context, signal)).flatMap((it) => (it.application ? [] : it.name));
  const choices = names.length > 0 ? `It has: ${names.join(', ')}.` : 'It has none that could be adopted.';
  return new Refusal(404, `The server has no Compose project "${name}". ${choices}`);
}
