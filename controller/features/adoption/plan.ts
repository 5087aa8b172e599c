/** Works out an adoption before the gate. It reads the server, and changes nothing there or here. */
import { parseInput } from '../../contract/inputs.ts';
import { type Recipe, recipeInput } from '../../contract/recipe.ts';
import { Refusal } from '../../contract/refusal.ts';
import { adoptionJob, dataPlaces } from '../../runtime/compose/adoption/job.ts';
import { inspectProject, type Project } from '../../runtime/compose/adoption/projects.ts';
import { withRecipeFile } from '../../runtime/compose/recipe/recipe-file.ts';
import { resolveRecipe } from '../../runtime/compose/recipe/resolve.ts';
import type { ResolvedRecipe } from '../../runtime/compose/release.ts';
import { applicationEnvironment, type Environment, storedValue } from '../../vault/environment.ts';
import { type DeploymentPlan, hostOf, nextNumber, planRelease, type ReleaseContext } from '../releases/plan.ts';
import { findStack, lastLiveDeployment, readRecipe } from '../releases/queries.ts';
import { describeRelease, runningDeployment } from '../releases/running.ts';
import { versionOfFiles } from '../releases/source.ts';
import type { NewValue } from '../variables/store-values.ts';
import type { Draft } from './draft.ts';
import { draftFromHallvi, readRunningRelease } from './from-hallvi.ts';
import { draftFromProject } from './from-project.ts';
import { holderOf, projectsOn } from './projects.ts';
import { refuseSecretsIn } from './values.ts';

/** It is sealed with the call. */
export interface AdoptionPlan {
  project: string;
  /** A Hallvi deployed it, so it keeps its name, its folder and its place in the proxy. */
  isOwn: boolean;
  takesCopy: boolean;
  /** The project's old folder, if a service goes on mounting something in it. */
  usesFolder: string | undefined;
  /** To store before the release. */
  recipe: Recipe;
  values: NewValue[];
  deployment: DeploymentPlan;
}

/** What only the approval needs. */
export interface Findings {
  project: Project;
  places: string[];
  /** The names that have another value now. */
  replaced: string[];
  differences: string[];
}

export async function planAdoption(
  context: ReleaseContext,
  name: string,
  { acceptDataLoss, noCopy }: { acceptDataLoss?: boolean; noCopy?: boolean },
): Promise<{ plan: AdoptionPlan; findings: Findings }> {
  const { store, hosts, sources, application } = context;
  const signal = AbortSignal.any([context.stop, context.quit]);
  const server = { host: hosts.open(hostOf(application)), signal };
  refuseIfTaken(context, name);
  const project = await inspectProject(server, name);
  if (!project) throw await noSuchProject(context, name, signal);
  const running = project.hallvi && (await readRunningRelease(server, project, project.hallvi));
  if (running) refuseSecondName(context, name);
  else if (project.folder.includes('/.hallvi/apps/'))
    throw new Refusal(409, `${name} is a stack of Hallvi's with no running release, or one of another user's.`);

  const hasRepository = Boolean(application.repositoryUrl);
  const deployed = running ? running.note?.commit : project.git?.commit;
  const commit = hasRepository ? await resolveCommit(context, deployed, signal) : undefined;
  const checkout = await (commit ? sources.export(application, commit.commit, signal) : sources.emptyFolder());
  try {
    const saved = readRecipe(store, application.id);
    const isCheckedOut = hasRepository && commit?.commit === deployed;
    const subject = { ...context, server, project, checkout: checkout.folder, hasRepository, isCheckedOut, saved };
    const draft = await (running ? draftFromHallvi(subject, running) : draftFromProject(subject));
    if (!running) refuseSecretsIn(subject, draft.recipe, draft.values);
    const environment = environmentWith(context, draft);
    const { recipe: given } = await withRecipeFile(checkout.folder, draft.recipe);
    const resolved = await resolveRecipe(
      checkout.folder,
      given,
      environment.values,
      environment.variables,
      running?.note?.serving,
    );
    const keptPorts = portsToKeep(project, resolved);
    const ports = running ? {} : { publicPorts: given.publicPorts ?? keptPorts };
    const recipe = storable({ ...draft.recipe, ...ports });

    const number = Math.max(nextNumber(context), (project.hallvi?.newest ?? 0) + 1);
    const release = {
      ...(commit ?? versionOfFiles(recipe.files ?? [])),
      number,
      pins: running?.note?.pins,
      recipe: { ...resolved, ...ports },
    };
    const stack = running ? name : undefined;
    const deployment = await planRelease(context, 'deploy', release, {
      acceptDataLoss,
      adopts: name,
      stack,
      environment,
    });
    const places = dataPlaces(project).filter((place) => !draft.followed.includes(place));
    const web = project.services.find((it) => it.name === resolved.service && draft.unchangedImages.includes(it.name));
    const takeover = { ...draft, project, places: noCopy ? [] : places, webImageId: web?.imageId };
    deployment.scripts.job = adoptionJob(deployment.scripts.job, takeover);

    const { values, differences } = draft;
    if (hasRepository && !isCheckedOut)
      differences.unshift(
        'Hallvi cannot tell that this commit is the one that runs now. It is the newest of the branch.',
      );
    const closed = running ? [] : (keptPorts?.filter((port) => !recipe.publicPorts?.includes(port)) ?? []);
    if (closed.length > 0) differences.push(`The recipe's public ports lack ${closed.join(', ')}, which will close.`);
    const replaced = values.flatMap((it) => ((storedValue(context, it.name) ?? it.value) === it.value ? [] : it.name));
    const takesCopy = takeover.places.length > 0;
    const usesFolder = running ? undefined : folderInUse(project, draft);
    return {
      plan: { project: name, isOwn: Boolean(running), takesCopy, usesFolder, recipe, values, deployment },
      findings: { project, places, replaced, differences },
    };
  } finally {
    await checkout.dispose();
  }
}

/** It is asked again once the call is approved, which may be much later. */
export function refuseIfTaken({ store, application }: ReleaseContext, name: string): void {
  const running = runningDeployment(store, application)?.release;
  if (running)
    throw new Refusal(
      409,
      `This application already runs ${describeRelease(running)}. To adopt another project, add an application for it.`,
    );
  const holder = holderOf(store, application, name);
  if (holder) throw new Refusal(409, `${name} is already the application ${holder.name}.`);
}

/** A stack's name is in its backups and its proxy's routes, so an application that has used one keeps it. */
function refuseSecondName({ store, application }: ReleaseContext, name: string): void {
  if (findStack(store, application.id)?.name !== name && lastLiveDeployment(store, application.id))
    throw new Refusal(409, `This application has had releases of its own. Add a new application to adopt ${name}.`);
}

async function noSuchProject(context: ReleaseContext, name: string, signal: AbortSignal): Promise<Refusal> {
  const names = (await projectsOn(context, signal)).flatMap((it) => (it.application ? [] : it.name));
  const choices = names.length > 0 ? `It has: ${names.join(', ')}.` : 'It has none that could be adopted.';
  return new Refusal(404, `The server has no Compose project "${name}". ${choices}`);
}

/** The commit that runs, if the repository has it, and otherwise the newest. */
async function resolveCommit(
  { sources, application }: ReleaseContext,
  deployed: string | undefined,
  signal: AbortSignal,
) {
  const newest = await sources.resolve(application, undefined, signal);
  if (!deployed || deployed === newest.commit) return newest;
  return sources.resolve(application, deployed, signal).catch((error) => {
    if (error instanceof Refusal && error.status === 404) return newest;
    throw error;
  });
}

/** What a release will get, once the draft's values are stored. */
function environmentWith(context: ReleaseContext, { recipe, values }: Draft): Environment {
  const stored = applicationEnvironment(context);
  const kinds = new Map([
    ...stored.variables.map((name) => [name, 'variable'] as const),
    ...stored.secrets.map((name) => [name, 'secret'] as const),
    ...values.map(({ name, kind }) => [name, kind] as const),
  ]);
  const named = (wanted: string) => [...kinds].flatMap(([name, kind]) => (kind === wanted ? name : [])).sort();
  const variables = named('variable');
  const secrets = named('secret').filter((name) => recipe.secrets?.includes(name) ?? true);
  const all = { ...stored.values, ...Object.fromEntries(values.map(({ name, value }) => [name, value])) };
  return {
    variables,
    secrets,
    values: Object.fromEntries([...variables, ...secrets].map((it) => [it, all[it] ?? ''])),
  };
}

function folderInUse({ folder, services }: Project, { followed }: Draft): string | undefined {
  const staying = services.flatMap(({ mounts }) => mounts).filter(({ source }) => !followed.includes(source));
  return staying.some(({ source }) => `${source}/`.startsWith(`${folder}/`)) ? folder : undefined;
}

/** Whatever reaches the project now must go on reaching it. A release keeps any other port on loopback by itself. */
function portsToKeep({ services }: Project, { service, port, endpoints = [] }: ResolvedRecipe): number[] | undefined {
  const isVisited = (name: string, target: number) =>
    [{ service, port }, ...endpoints].some((it) => it.service === name && (it.port ?? target) === target);
  const kept = services.flatMap(({ name, ports }) =>
    ports.flatMap(({ host_ip, published, target }) =>
      Number(published) && (host_ip !== '127.0.0.1' || isVisited(name, target)) ? Number(published) : [],
    ),
  );
  return kept.length > 0 ? [...new Set(kept)].sort((a, b) => a - b) : undefined;
}

function storable(recipe: Recipe): Recipe {
  try {
    return parseInput(recipeInput, recipe);
  } catch (error) {
    throw error instanceof Refusal
      ? new Refusal(409, `The project is more than a recipe holds. ${error.message}`)
      : error;
  }
}
