/** Works out what a deployment will do, before the gate. Nothing here changes anything or sends anything to a server. */

import { randomBytes } from 'node:crypto';
import type { HostAddress } from '../../contract/owner.ts';
import type { Recipe } from '../../contract/recipe.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { DeploymentKind } from '../../contract/releases.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import type { JobWatch } from '../../hosts/job.ts';
import type { Sources } from '../../providers/git/sources.ts';
import { resolveRecipe } from '../../runtime/compose/recipe/resolve.ts';
import type { Release } from '../../runtime/compose/release.ts';
import type { Deployment, DeploymentScripts } from '../../runtime/compose/release-scripts.ts';
import { deploymentScripts } from '../../runtime/compose/release-scripts.ts';
import type { Application } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { applicationEnvironment } from '../../vault/environment.ts';
import type { Vault } from '../../vault/vault.ts';
import { readBackups } from '../backups/queries.ts';
import { publicationsOn } from '../domains/queries.ts';
import { risksToAccept } from './data-loss.ts';
import { chooseLinkPort, planLinks } from './links.ts';
import { findStack, lastReleaseNumber } from './queries.ts';
import { lastLiveRelease, lastObserved, releaseToRollBackTo, runningDeployment, serverOf } from './running.ts';
import { exportSource, resolveSource } from './source.ts';

export interface ReleaseContext {
  store: Store;
  vault: Vault;
  hosts: Hosts;
  sources: Sources;
  application: Application;
  stop: AbortSignal;
  quit: AbortSignal;
}

export interface DeploymentContext extends ReleaseContext, JobWatch {
  executionId: string;
  operation: { seq: number };
}

export interface DeploymentPlan extends Deployment {
  /** The release that is running. */
  replaces: Release | null;
  scripts: DeploymentScripts;
}

export interface PlanOptions {
  acceptDataLoss?: boolean;
  upgrade?: Deployment['upgrade'];
}

export async function planDeploy(
  context: ReleaseContext,
  ref: string | undefined,
  options?: PlanOptions,
): Promise<DeploymentPlan> {
  const { store, application } = context;
  hostOf(application);
  const signal = AbortSignal.any([context.stop, context.quit]);
  const { version, saved } = await resolveSource(context, ref, signal);
  const environment = applicationEnvironment(context, saved);
  const { folder, dispose } = await exportSource(context, version, signal);
  const deployed = lastLiveRelease(store, application)?.recipe;
  const recipe = await resolveRecipe(folder, saved, environment.values, environment.variables, deployed).finally(
    dispose,
  );
  // A store from an old export is behind its server, which keeps only its highest numbers.
  const last = Math.max(lastReleaseNumber(store, application.id), ...(lastObserved(store, application)?.kept ?? []));
  return plan(context, 'deploy', { ...version, number: last + 1, recipe }, options);
}

/** An upgrade is a deploy of the commit that has the new image. */
export function planUpgrade(
  context: ReleaseContext,
  service: string,
  ref: string | undefined,
  options: PlanOptions,
): Promise<DeploymentPlan> {
  const { services = [], currentId } = lastObserved(context.store, context.application) ?? {};
  if (!currentId)
    throw new Refusal(
      409,
      'No release of this application is running on its server, so it has no database to upgrade.',
    );
  const others = services.filter(({ role }) => role !== 'web' && role !== 'job');
  const found = others.find(({ name }) => name === service);
  if (!found) {
    const names = others.map(({ name }) => name).join(', ') || 'none';
    throw new Refusal(
      409,
      `The running release has no service "${service}" that could be a database. It has: ${names}.`,
    );
  }
  if (found.state !== 'running' || !found.image)
    throw new Refusal(409, `${service} is not running, so it cannot be dumped. Send /restart first.`);
  return planDeploy(context, ref, { ...options, upgrade: { service, oldImage: found.image } });
}

export function planRollback(
  context: ReleaseContext,
  wanted: string | undefined,
  options?: PlanOptions,
): Promise<DeploymentPlan> {
  return plan(context, 'rollback', releaseToRollBackTo(context.store, context.application, wanted), options);
}

export function planRestart(context: ReleaseContext, options?: PlanOptions): Promise<DeploymentPlan> {
  const running = runningDeployment(context.store, context.application);
  if (!running) throw new Refusal(409, 'No release of this application is running on its server. Send /deploy first.');
  return plan(context, 'restart', running.release, options);
}

async function plan(
  context: ReleaseContext,
  kind: DeploymentKind,
  release: Release,
  options: PlanOptions = {},
): Promise<DeploymentPlan> {
  const { store, application } = context;
  const host = hostOf(application);
  const id = randomBytes(8).toString('hex');
  const known = findStack(store, application.id);
  const stack = known?.name ?? stackName(application);
  const linkPort = known?.linkPort ?? (await chooseLinkPort(store));
  const { secrets, variables } = applicationEnvironment(context, release.recipe);
  const backsUp = kind === 'deploy' ? backsUpFirst(context, host, release.recipe) : undefined;
  const { acceptDataLoss, upgrade } = options;
  const accepted = acceptDataLoss ? risksToAccept(store, application, { kind, release, upgrade }) : undefined;
  const links = await planLinks(store, application.id, release.recipe.endpoints ?? [], linkPort);
  const domain = publicationsOn(store, serverOf(host)).find((it) => it.applicationId === application.id)?.domains[0];
  const deployment = {
    id,
    kind,
    host,
    stack,
    linkPort,
    links,
    domain,
    release,
    secrets,
    variables,
    backsUp,
    accepted,
    upgrade,
  };
  const replaces = runningDeployment(store, application)?.release ?? null;
  return { ...deployment, replaces, scripts: deploymentScripts(deployment) };
}

function backsUpFirst({ store, application }: ReleaseContext, host: HostAddress, recipe: Recipe): boolean | undefined {
  const services = lastObserved(store, application)?.services ?? [];
  const migrates = recipe.migrate || recipe.jobs?.length || services.some(({ role }) => role === 'job');
  if (!migrates || !services.some(({ mounts }) => mounts.some(({ writable }) => writable))) return undefined;
  const { plan, seen } = readBackups(store, application.id);
  return plan?.server === serverOf(host) && plan.settings.beforeMigrations && !seen?.awaitsRestore;
}

function hostOf({ host }: Application): HostAddress {
  if (!host) throw new Refusal(409, 'This application has no server yet. The owner chooses where it runs in Hallvi.');
  return host;
}

/** A name for a Compose project, a folder and a socket, which needs no quoting in any of them. */
function stackName({ name, id }: Application): string {
  const words = name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z\d]+/g) ?? ['app'];
  return `${words.join('-').slice(0, 24).replace(/-$/, '')}-${id.slice(0, 6)}`;
}
