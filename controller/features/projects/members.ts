/** Which applications a project has, and how one joins or leaves it. Nothing here is sent to a server. */
import { defaultPreviewSettings, type PreviewSettings, production } from '../../contract/projects.ts';
import { Refusal } from '../../contract/refusal.ts';
import { logEvent } from '../../ledger/history/log.ts';
import { isSameRepository } from '../../providers/git/address.ts';
import { type Application, getApplication, listApplications, placeInProject } from '../../store/applications.ts';
import { addProject, deleteEmptyProjects, getProject } from '../../store/projects.ts';
import type { Store } from '../../store/store.ts';
import { listVariables, saveVariable } from '../../store/variables.ts';
import { findPreview, previewsOf } from '../previews/queries.ts';

/** Where the vault keeps the password of a project's preview domain. */
export const previewPassword = (projectId: string) => [`previews ${projectId}`, 'preview password'] as const;

/** Production is first. */
export function environmentsOf(store: Store, projectId: string | null): Application[] {
  return listApplications(store)
    .filter((each) => projectId && each.projectId === projectId && each.environment)
    .toSorted((a, b) => Number(b.environment === production) - Number(a.environment === production));
}

export const productionOf = (store: Store, projectId: string | null): Application | undefined =>
  environmentsOf(store, projectId).find(({ environment }) => environment === production);

/** One that is in no project counts as production. */
export const isProduction = ({ projectId, environment }: Application): boolean =>
  !projectId || environment === production;

export const previewSettingsOf = (store: Store, { projectId }: Pick<Application, 'projectId'>): PreviewSettings =>
  projectId ? getProject(store, projectId).previews : defaultPreviewSettings;

/** An application that has none becomes the production of a new one. */
export function projectFor(store: Store, applicationId: string): string {
  const { projectId, name } = getApplication(store, applicationId);
  if (projectId) return projectId;
  const added = addProject(store, name);
  placeInProject(store, applicationId, { projectId: added, environment: production, parentId: null });
  return added;
}

export function refusePreview({ parentId, name }: Application, what: string): void {
  if (parentId) throw new Refusal(409, `${name} is a preview, so it cannot ${what}.`);
}

export function refuseWithPreviews(store: Store, { id, name }: Application, before: string): void {
  const refs = previewsOf(store, id).map(({ ref }) => ref);
  if (refs.length > 0)
    throw new Refusal(
      409,
      `${name} has previews: ${refs.join(', ')}. End each with /preview off before you ${before}.`,
    );
}

/** Once it is forgotten, nothing would take it off its server. That is right only when the server will not come back. */
export function refuseLivePreview(store: Store, { id, name }: Application): void {
  const preview = findPreview(store, id);
  if (preview && !preview.problem)
    throw new Refusal(
      409,
      `${name} is a preview, and would stay on its server with its data. Send /preview off ${preview.ref} to ${getApplication(store, preview.parentId).name}.`,
    );
}

export function refuseTakenEnvironment(store: Store, projectId: string | null, environment: string, id = ''): void {
  const other = environmentsOf(store, projectId).find((each) => each.environment === environment && each.id !== id);
  if (other) throw new Refusal(409, `The project has ${environment} already: ${other.name}. Choose another name.`);
}

/** Call `showVariables` once it is committed. */
export function joinProject(store: Store, application: Application, other: Application, environment: string): string {
  for (const each of [application, other]) refusePreview(each, 'be grouped');
  if (!isSameRepository(application.repositoryUrl, other.repositoryUrl))
    throw new Refusal(409, `${application.name} and ${other.name} have different repositories, and a project has one.`);
  if (environment === production && application.filledFrom)
    throw new Refusal(
      409,
      `${application.name} has a copy of ${application.filledFrom.application}’s data, so it cannot become production.`,
    );
  return store.write(() => {
    const projectId = projectFor(store, other.id);
    refuseTakenEnvironment(store, projectId, environment, application.id);
    if (application.projectId && application.projectId !== projectId) leaveProject(store, application);
    placeInProject(store, application.id, { projectId, environment, parentId: null });
    logProjectChange(store, application.id, `The owner made it the project’s ${environment}.`);
    return projectId;
  });
}

/** It keeps the values of the shared variables. A copy of production's data stays marked, and so gets no route out. */
export function leaveProject(store: Store, application: Application): void {
  const { id, projectId } = application;
  refusePreview(application, 'leave its project');
  if (!projectId) return;
  refuseWithPreviews(store, application, 'take it out of the project');
  store.write(() => {
    for (const { name, value, shared } of listVariables(store, id)) if (shared) saveVariable(store, id, name, value);
    placeInProject(store, id, { projectId: null, environment: null, parentId: null });
    deleteEmptyProjects(store);
    logProjectChange(store, id, 'The owner took it out of its project.');
  });
}

export function logProjectChange(store: Store, applicationId: string, summary: string): void {
  logEvent(store, applicationId, {
    kind: 'revise',
    target: 'project',
    made_by: 'user',
    governance: 'approved',
    topic: 'project',
    subject: '',
    summary,
    causes: [],
    mayRepeat: true,
  });
}
