import type { ProjectMember, ProjectView, VariableRow } from '../../contract/projects.ts';
import { domainUrl, mainDomain } from '../../contract/sites.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import { type Application, getApplication } from '../../store/applications.ts';
import { getDeploymentSettings } from '../../store/deployment-settings.ts';
import { getProject } from '../../store/projects.ts';
import { getServer } from '../../store/servers.ts';
import type { Store } from '../../store/store.ts';
import { listProjectVariables, listVariables } from '../../store/variables.ts';
import { applicationEnvironment } from '../../vault/environment.ts';
import type { Stores } from '../../vault/stores.ts';
import { siteOf } from '../domains/queries.ts';
import { readProblem } from '../previews/pull-requests/queries.ts';
import { listPreviews } from '../previews/queries.ts';
import { callOf } from '../releases/queries.ts';
import { runningDeployment } from '../releases/running.ts';
import { environmentsOf, previewPassword, previewSettingsOf } from './members.ts';

export function projectView({ store, vault }: Stores, projectId: string): ProjectView {
  const { id, name, previews: settings, dataConsent } = getProject(store, projectId);
  const environments = environmentsOf(store, id).map((application) => ({
    ...member(store, application),
    environment: application.environment as string,
    branch: getDeploymentSettings(store, application.id).branch,
  }));
  const previews = listPreviews(store)
    .filter((preview) => preview.projectId === id)
    .map(({ applicationId, parentId, ref, state, expiresAt, diskBytes, problem }) => {
      const application = getApplication(store, applicationId);
      const domain = mainDomain(siteOf(store, application).domains);
      const [publicUrl, { createdAt }] = [domain ? domainUrl(domain) : null, application];
      return {
        ...member(store, application),
        parentId,
        ref,
        state,
        publicUrl,
        createdAt,
        expiresAt,
        diskBytes,
        problem,
      };
    });
  const hasPassword = vault.get(...previewPassword(id)) !== undefined;
  const pullRequestProblem = environments.map(({ applicationId }) => readProblem(store, applicationId)).find(Boolean);
  return {
    id,
    name,
    settings,
    hasPassword,
    dataConsent,
    environments,
    previews: previews.reverse(),
    pullRequestProblem,
  };
}

function member(store: Store, application: Application): ProjectMember {
  const { id, name, serverId, host, permissionMode, address, filledFrom } = application;
  const running = runningDeployment(store, application);
  const { number = 0, commit = '', branch = null, subject = '' } = running?.release ?? {};
  return {
    applicationId: id,
    name,
    server: serverId && host && (getServer(store, serverId).name ?? hostLabel(host)),
    permissionMode,
    release: running
      ? { number, commit, branch, subject, at: running.byGuard?.at ?? callOf(store, running).finishedAt }
      : null,
    address,
    filledFrom,
    // The setting takes effect only at the next deployment.
    hasRouteOut: running ? !running.release.sealed : !filledFrom || previewSettingsOf(store, application).routeOut,
  };
}

export function variableRows(stores: Stores, projectId: string): VariableRow[] {
  const { store } = stores;
  const shared = listProjectVariables(store, getProject(store, projectId).id);
  const columns = environmentsOf(store, projectId).map((application) => ({
    id: application.id,
    variables: listVariables(store, application.id),
    values: new Map(Object.entries(applicationEnvironment({ ...stores, application }).values)),
  }));
  const names = new Set([...shared.map(({ name }) => name), ...columns.flatMap(({ values }) => [...values.keys()])]);

  return [...names].sort().map((name) => {
    const entries = columns
      .filter(({ values }) => values.has(name))
      .map(({ id, variables }): [string, VariableRow['values'][string]] => {
        const variable = variables.find((each) => each.name === name);
        return [
          id,
          variable ? { kind: variable.shared ? 'shared' : 'variable', value: variable.value } : { kind: 'secret' },
        ];
      });
    return {
      name,
      shared: shared.find((each) => each.name === name)?.value ?? null,
      values: Object.fromEntries(entries),
      differs: new Set(columns.map(({ values }) => values.get(name))).size > 1,
    };
  });
}
