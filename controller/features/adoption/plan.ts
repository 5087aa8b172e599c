/** Works out an adoption before the gate. It reads the server, and changes nothing there or here. */
import { parseInput } from '../../contract/inputs.ts';
import { type Recipe, recipeInput } from '../../contract/recipe.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Site } from '../../contract/sites.ts';
import { markConnection, openConnection } from '../../providers/connections.ts';
import type { ResolvedCommit } from '../../providers/git/sources.ts';
import { blockedPorts } from '../../providers/hetzner/firewall.ts';
import { adoptionJob, dataPlaces, readOnlyPaths } from '../../runtime/compose/adoption/job.ts';
import { inspectProject, type Project } from '../../runtime/compose/adoption/projects.ts';
import { stackPath } from '../../runtime/compose/names.ts';
import { withRecipeFile } from '../../runtime/compose/recipe/recipe-file.ts';
import { resolveRecipe } from '../../runtime/compose/recipe/resolve.ts';
import type { ResolvedRecipe } from '../../runtime/compose/release.ts';
import { storedValue } from '../../vault/environment.ts';
import type { ReleaseContext } from '../releases/context.ts';
import { type DeploymentPlan, planRelease } from '../releases/plan.ts';
import { readRecipe } from '../releases/queries.ts';
import { reviewRecipe } from '../releases/recipe/review.ts';
import { hostOf } from '../releases/running.ts';
import { nextNumber } from '../releases/source/next-release.ts';
import { versionOfFiles } from '../releases/source/resolve.ts';
import type { NewValue } from '../variables/store-values.ts';
import type { Draft, DraftInput } from './draft.ts';
import { draftFromHallvi, readRunningRelease } from './from-hallvi.ts';
import { draftFromProject } from './from-project.ts';
import { noSuchProject, refuseIfTaken, refuseSecondName } from './projects.ts';
import { environmentWith, secretsLeftIn } from './values.ts';

/** Sealed with the call, so that what runs is what the owner approved. */
export interface AdoptionPlan {
  project: string;
  /** A Hallvi deployed it, so it keeps its name, its folder and its place in the proxy. */
  isOwn: boolean;
  takesCopy: boolean;
  /** The project's old folder, if a service goes on mounting something in it. */
  usesFolder: string | undefined;
  /** What becomes of `docker compose` in that folder, for the approval and the result. */
  folderWarning: string | undefined;
  /** Names the files that no backup will have, for the approval and the result. */
  backupWarning: string | undefined;
  /** What will not be as it is now. The result repeats it, since Bypass shows no approval. */
  differences: string[];
  /** To store before the release. */
  recipe: Recipe;
  values: NewValue[];
  /** What the proxy serves to the public for a stack of Hallvi's own. */
  site: Site | undefined;
  /** The password of such a stack's backups. */
  resticPassword: string | undefined;
  deployment: DeploymentPlan;
}

/** What only the approval needs. */
export interface Findings extends Pick<Draft, 'oneShots' | 'off' | 'dropsEdits'> {
  project: Project;
  places: string[];
  /** The names that have another value now. */
  replaced: string[];
  warnings: string[];
}

interface Options {
  acceptDataLoss?: boolean;
  noCopy?: boolean;
}

interface Planned {
  plan: AdoptionPlan;
  findings: Findings;
}

export async function planAdoption(context: ReleaseContext, name: string, options: Options): Promise<Planned> {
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

  const deployed = running ? running.note?.commit : project.git?.commit;
  const commit = application.repositoryUrl ? await resolveCommit(context, deployed, signal) : undefined;
  const { folder, dispose } = await (commit
    ? sources.export(application, commit.commit, signal)
    : sources.emptyFolder());
  const subject: DraftInput = {
    ...context,
    server,
    project,
    checkout: folder,
    hasRepository: commit !== undefined,
    isCheckedOut: commit !== undefined && commit.commit === deployed,
    saved: readRecipe(store, application.id),
  };
  try {
    const draft = await (running ? draftFromHallvi(subject, running) : draftFromProject(subject));
    const plan = await planDraft(context, subject, draft, { ...options, commit });
    return { plan, findings: findingsOf(subject, draft) };
  } finally {
    await dispose();
  }
}

async function planDraft(
  context: ReleaseContext,
  { project, checkout, hasRepository, isCheckedOut }: DraftInput,
  draft: Draft,
  { acceptDataLoss, noCopy, commit }: Options & { commit: ResolvedCommit | undefined },
): Promise<AdoptionPlan> {
  const { values, own } = draft;
  const environment = environmentWith(context, draft.recipe, values);
  const { recipe: given } = await withRecipeFile(checkout, draft.recipe);
  const resolved = await resolveRecipe(checkout, given, environment.values, environment.variables, own?.note?.serving);
  const published = own ? [] : portsToKeep(project, resolved);
  const blocked = given.publicPorts ? [] : await behindFirewall(context, project, published);
  const keptPorts = published.filter((port) => !blocked.includes(port));
  const ports = keptPorts.length > 0 && !given.publicPorts && { publicPorts: keptPorts };
  const recipe = storable({ ...draft.recipe, ...ports });

  const release = {
    ...(commit ?? versionOfFiles(recipe.files ?? [])),
    number: Math.max(nextNumber(context), (project.hallvi?.newest ?? 0) + 1),
    pins: own?.note?.pins,
    adoptedFrom: project.name,
    recipe: await reviewRecipe(checkout, { ...resolved, ...ports }, environment.values),
  };
  const options = { acceptDataLoss, adopts: project.name, stack: own && project.name, environment, site: own?.site };
  const deployment = await planRelease(context, 'deploy', release, options);
  const places = noCopy ? [] : dataPlaces(project, draft.followed);
  const web = project.services.find(({ name }) => name === resolved.service && draft.unchangedImages.includes(name));
  deployment.scripts.job = adoptionJob(deployment.scripts.job, { ...draft, project, places, webImageId: web?.imageId });

  const closedPorts = keptPorts.filter((port) => !release.recipe.publicPorts?.includes(port));
  return {
    project: project.name,
    isOwn: own !== undefined,
    takesCopy: places.length > 0,
    usesFolder: own ? undefined : folderInUse(project, draft),
    folderWarning: own ? undefined : folderWarning(project, draft, deployment.stack),
    backupWarning: own ? undefined : backupWarning(project, draft),
    recipe,
    values,
    site: own?.site,
    resticPassword: own?.resticPassword,
    differences: [
      hasRepository &&
        !isCheckedOut &&
        'Hallvi cannot tell that this commit is the one that runs now. It is the newest of the branch.',
      ...draft.differences,
      blocked.length > 0 &&
        `Hetzner’s firewall keeps everyone away from ${blocked.join(', ')}, which will listen on loopback only.`,
      closedPorts.length > 0 && `The recipe's public ports lack ${closedPorts.join(', ')}, which will close.`,
    ].filter((each) => typeof each === 'string'),
    deployment,
  };
}

/** A rented server's firewall follows the public ports, so making these public would open them. */
async function behindFirewall(context: ReleaseContext, { services }: Project, ports: number[]): Promise<number[]> {
  const { host } = context.application;
  if (ports.length === 0 || host?.kind !== 'ssh' || !host.serverId) return [];
  try {
    const api = openConnection(
      context,
      markConnection(context.store, 'hetzner'),
      AbortSignal.any([context.stop, context.quit]),
    );
    const withProtocols = services
      .flatMap((service) => service.ports.map(({ published, protocol }) => ({ port: Number(published), protocol })))
      .filter(({ port }) => ports.includes(port));
    return await blockedPorts(api, host.serverId, withProtocols);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(
      409,
      `Hallvi cannot tell which of the ports ${ports.join(', ')} Hetzner’s firewall lets in. ${error.message} To adopt anyway, save the recipe’s publicPorts first.`,
    );
  }
}

function findingsOf(
  subject: DraftInput,
  { recipe, values, followed, oneShots, off, dropsEdits, own }: Draft,
): Findings {
  const { project } = subject;
  return {
    project,
    oneShots,
    off,
    dropsEdits,
    places: dataPlaces(project, followed),
    replaced: values.flatMap(({ name, value }) => ((storedValue(subject, name) ?? value) === value ? [] : name)),
    warnings: own ? [] : secretsLeftIn(subject, recipe, values),
  };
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

function folderInUse({ folder, services }: Project, { followed }: Draft): string | undefined {
  const staying = services.flatMap(({ mounts }) => mounts).filter(({ source }) => !followed.includes(source));
  return staying.some(({ source }) => `${source}/`.startsWith(`${folder}/`)) ? folder : undefined;
}

function folderWarning({ folder }: Project, { stillRunnable }: Draft, stack: string): string {
  const effect =
    stillRunnable.length > 0
      ? `“docker compose run” in ${folder} can still start ${stillRunnable.join(', ')} on the live data.`
      : `“docker compose” in ${folder} no longer works.`;
  return `Once it is adopted, ${effect} Change cron jobs and scripts that use it to ~/${stackPath(stack)}/compose.`;
}

function backupWarning(project: Project, { followed }: Draft): string | undefined {
  const paths = readOnlyPaths(project, followed);
  if (paths.length === 0) return undefined;
  return `No backup will have what is mounted read-only: ${paths.join(', ')}. Keep a copy, since a new server needs it at the same path.`;
}

/** Whatever reaches the project now must go on reaching it. A release keeps any other port on loopback by itself. */
function portsToKeep({ services }: Project, { service, port, endpoints = [] }: ResolvedRecipe): number[] {
  const isVisited = (name: string, target: number) =>
    [{ service, port }, ...endpoints].some((it) => it.service === name && (it.port ?? target) === target);
  const kept = services
    .filter(({ replicas }) => replicas > 0)
    .flatMap(({ name, ports }) =>
      ports.flatMap(({ host_ip, published, target }) =>
        Number(published) && (host_ip !== '127.0.0.1' || isVisited(name, target)) ? Number(published) : [],
      ),
    );
  return [...new Set(kept)].sort((a, b) => a - b);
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
