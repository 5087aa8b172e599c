/** Makes another environment of an application. Nothing is sent to a server until it is deployed. */
import type { z } from 'zod';
import { type NewEnvironment, type newEnvironmentInput, production } from '../../contract/projects.ts';
import { Refusal } from '../../contract/refusal.ts';
import {
  type Application,
  addApplication,
  derivedName,
  getApplication,
  placeInProject,
} from '../../store/applications.ts';
import { changeDeploymentSettings, getDeploymentSettings } from '../../store/deployment-settings.ts';
import { getProject } from '../../store/projects.ts';
import { markGenerated } from '../../store/secrets.ts';
import { getServer } from '../../store/servers.ts';
import { findVariable, saveVariable } from '../../store/variables.ts';
import { copyLogins } from '../../vault/registry-logins.ts';
import { appItem } from '../applications/views.ts';
import { changeWatch, readWatch } from '../checks/queries/watches.ts';
import type { Backend } from '../feature.ts';
import { readRecipe, saveRecipe } from '../releases/queries.ts';
import { deriveValues, readOriginal } from './derived-values.ts';
import { logProjectChange, projectFor, refusePreview, refuseTakenEnvironment } from './members.ts';

export async function addEnvironment(
  backend: Backend,
  { id: originalId }: Application,
  input: z.output<typeof newEnvironmentInput>,
  signal: AbortSignal,
): Promise<NewEnvironment> {
  const { store, vault, hosts, sources } = backend;
  const { environment } = input;
  const read = () => getApplication(store, originalId);
  refusePreview(read(), 'have environments');
  if (environment === production)
    throw new Refusal(400, 'A new environment cannot be production. Give it another name, such as staging.');
  const branch = input.branch
    ? (await sources.head(read(), signal, input.branch)).branch
    : getDeploymentSettings(store, originalId).branch;
  const host = input.host ? await hosts.adopt(input.host) : input.serverId && getServer(store, input.serverId).host;

  const original = read();
  const { variables, secrets, fresh, leftOut } = deriveValues(readOriginal({ store, vault, application: original }));
  const added = store.write(() => {
    const projectId = projectFor(store, originalId);
    refuseTakenEnvironment(store, projectId, environment);
    const { id } = addApplication(store, {
      name: derivedName(store, getProject(store, projectId).name, environment),
      repositoryUrl: original.repositoryUrl,
      // A timed Bypass is not handed on for good.
      permissionMode: input.permissionMode ?? original.lastingMode,
      host: host || original.host,
    });
    placeInProject(store, id, { projectId, environment, parentId: null });
    changeDeploymentSettings(store, id, { branch });
    changeWatch(store, id, { checkIntervalSeconds: readWatch(store, originalId).checkIntervalSeconds });
    // These two overrule hallvi.yaml as well, which was written for production.
    saveRecipe(store, id, { ...readRecipe(store, originalId), isolate: true, publicPorts: [] });
    for (const [name, value] of Object.entries(variables))
      if (findVariable(store, id, name) !== value) saveVariable(store, id, name, value);
    for (const [name, value] of Object.entries(secrets)) {
      vault.put(id, name, value);
      markGenerated(store, id, name);
    }
    sources.copyToken(originalId, id);
    copyLogins({ store, vault, application: original }, id);
    logProjectChange(
      store,
      id,
      `The owner made it from ${vault.redact(original.name)}, as the project’s ${environment}.`,
    );
    return getApplication(store, id);
  });
  vault.showVariables();
  return {
    application: appItem(backend, added),
    projectId: added.projectId as string,
    freshSecrets: fresh,
    missingSecrets: leftOut,
  };
}
