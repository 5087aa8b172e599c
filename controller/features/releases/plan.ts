/** Works out what a deployment will do, before the gate. Nothing here changes anything on a server. */

import { randomBytes } from 'node:crypto';
import type { HostAddress } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { DeploymentKind } from '../../contract/releases.ts';
import { type Domain, mainDomain, type Site, strandedDomains } from '../../contract/sites.ts';
import type { Deployment, DeploymentScripts } from '../../runtime/compose/deployment/scripts.ts';
import { deploymentScripts } from '../../runtime/compose/deployment/scripts.ts';
import { plainWords } from '../../runtime/compose/names.ts';
import type { PinnedImage, Release } from '../../runtime/compose/release.ts';
import { needsResident } from '../../runtime/compose/resident/files.ts';
import type { Scale } from '../../runtime/runtime.ts';
import type { Application } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import type { Environment } from '../../vault/environment.ts';
import { listLogins } from '../../vault/registry-logins.ts';
import { placesOf, scaleOf } from '../cluster/places.ts';
import { siteOf } from '../domains/queries.ts';
import { findStop, refuseWhileStopped } from '../downtime/stopped.ts';
import { guardTerms } from '../guard/plan.ts';
import { confinementOf } from '../projects/confinement.ts';
import { observedResident, readResident } from '../resident/queries.ts';
import { backsUpFirst, canBackUp, needsEveryService } from './backup-first.ts';
import type { ReleaseContext } from './context.ts';
import { risksToAccept, withoutBackupFlag } from './data-loss.ts';
import { resolveDoubt } from './doubt.ts';
import { chooseLinkPort, planLinks } from './links/addresses.ts';
import { findStack, type StoredGuard } from './queries.ts';
import { environmentFor, templateAddresses } from './recipe/template-values.ts';
import {
  hostOf,
  lastObserved,
  releaseToRollBackTo,
  requireRunning,
  rollbackChoices,
  runningDeployment,
} from './running.ts';
import { nextNumber, readRelease } from './source/next-release.ts';
import type { Review } from './source/review.ts';

export interface DeploymentPlan extends Deployment {
  /** The release that is running. */
  replaces: Release | null;
  scripts: DeploymentScripts;
  /** On a rented server, when this release or a kept one has public ports. */
  firewall?: { serverId: string };
  /** The domains that lead to an endpoint which this release lacks. */
  stranded?: Domain[];
  /** For a commit from a checkout. */
  review?: Review;
  /** A reason to ask in every mode. */
  insists?: string;
  guard?: StoredGuard & { rollback?: DeploymentPlan };
  /** The application's server has no resident working for it yet. */
  installsResident?: boolean;
  /** A server that it has left was running its schedules or watching it. */
  leavesResident?: boolean;
  /** The application whose repository has the commit, if that is another. */
  sourceId?: string;
  /** The numbers of replicas that it was asked for. */
  rescales?: Scale;
}

export interface PlanOptions {
  checkout?: string;
  acceptDataLoss?: boolean;
  upgrade?: Deployment['upgrade'];
  updates?: Deployment['updates'];
  withoutBackup?: boolean;
  adopts?: string;
  byGuard?: true;
  fill?: Deployment['fill'];
  imagesFrom?: HostAddress;
  /** In place of the application's. */
  scale?: Scale;
  rescales?: Scale;
  /** An adoption gives these, which are not stored until it runs. */
  stack?: string;
  environment?: Environment;
  site?: Site;
}

export async function planDeploy(
  context: ReleaseContext,
  ref: string | undefined,
  options?: PlanOptions,
): Promise<DeploymentPlan> {
  hostOf(context.application);
  const { release, review, insists } = await readRelease(context, { ref, checkout: options?.checkout });
  return { ...(await planRelease(context, 'deploy', release, options)), review, insists };
}

/** An update is the running release again, with `newer` images. Changes that are not yet deployed stay out of it. */
export function planUpdate(
  context: ReleaseContext,
  running: Release,
  newer: PinnedImage[],
  options: PlanOptions,
): Promise<DeploymentPlan> {
  const updates = newer.map(({ image }) => image);
  const subject = `Update ${updates.join(', ')}`;
  const pins = [...(running.pins ?? []).filter(({ image }) => !updates.includes(image)), ...newer];
  return planRelease(
    context,
    'deploy',
    { ...running, number: nextNumber(context), subject, pins, images: undefined, promotedFrom: undefined },
    { ...options, updates },
  );
}

/** An upgrade is a deploy of the commit that has the new image. */
export function planUpgrade(
  context: ReleaseContext,
  service: string,
  ref: string | undefined,
  options: PlanOptions,
): Promise<DeploymentPlan> {
  refuseWhileStopped(context.store, context.application.id, 'An upgrade needs');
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

export async function planRollback(
  context: ReleaseContext,
  wanted: string | undefined,
  options?: PlanOptions,
): Promise<DeploymentPlan> {
  await resolveDoubt(context);
  return planRelease(context, 'rollback', releaseToRollBackTo(context.store, context.application, wanted), options);
}

export function planRestart(context: ReleaseContext, options?: PlanOptions): Promise<DeploymentPlan> {
  return planRelease(context, 'restart', requireRunning(context.store, context.application).release, options);
}

export async function planRelease(
  context: ReleaseContext,
  kind: DeploymentKind,
  release: Release,
  options: PlanOptions = {},
): Promise<DeploymentPlan> {
  const { store, application } = context;
  const host = hostOf(application);
  const id = randomBytes(8).toString('hex');
  const known = findStack(store, application.id);
  const stack = options.stack ?? known?.name ?? stackName(application);
  const linkPort = known?.linkPort ?? (await chooseLinkPort(store));
  const { secrets, variables } = options.environment ?? environmentFor(context, release.recipe, kind === 'deploy');
  const { acceptDataLoss, upgrade, updates, adopts, fill, imagesFrom } = options;
  const backsUp = kind === 'deploy' ? backsUpBefore(context, release, options) : undefined;
  if (backsUp && needsEveryService(store, application))
    refuseWhileStopped(store, application.id, 'The backup before this release needs');
  const accepted = acceptDataLoss
    ? risksToAccept(store, application, { kind, release, upgrade, updates, adopts })
    : undefined;
  const links = await planLinks(store, application.id, release.recipe.endpoints ?? [], linkPort);
  const { domains } = options.site ?? siteOf(store, application);
  const domain = mainDomain(domains)?.name;
  const confinement = confinementOf(store, application, release.recipe, fill !== undefined);
  const deployment: Deployment = {
    id,
    kind,
    host,
    stack,
    linkPort,
    links,
    domain,
    release: { ...release, sealed: confinement?.sealed || undefined },
    secrets,
    variables,
    addresses: templateAddresses(release.recipe, { linkPort, links, domains }),
    backsUp,
    accepted,
    upgrade,
    updates,
    adopts,
    logins: options.byGuard || release.forkOrigin ? [] : listLogins(context),
    endsDowntime: findStop(store, application.id),
    carried: schedulesToCarry(store, application),
    byGuard: options.byGuard,
    confinement,
    fill,
    imagesFrom,
    scale: options.scale ?? scaleOf(store, application.id),
    places: placesOf(store, application),
  };
  const replaces = runningDeployment(store, application)?.release ?? null;
  const hasPorts = [release, replaces, ...rollbackChoices(store, application).all].some(
    (each) => each?.recipe.publicPorts?.length,
  );
  const firewall = hasPorts && host.kind === 'ssh' && host.serverId ? { serverId: host.serverId } : undefined;
  return {
    ...deployment,
    replaces,
    rescales: options.rescales,
    firewall,
    stranded: strandedDomains(domains, release.recipe),
    scripts: deploymentScripts(deployment),
    guard: replaces && !fill ? await planGuard(context, deployment, replaces) : undefined,
    leavesResident: !replaces && hasLeftResident(store, application),
    installsResident:
      (needsResident(release.recipe) || Boolean(deployment.carried)) &&
      !observedResident(store, application)?.isRunning,
  };
}

async function planGuard(
  context: ReleaseContext,
  deployment: Deployment,
  old: Release,
): Promise<DeploymentPlan['guard']> {
  const terms = guardTerms(context.store, context.application, deployment);
  if (!terms) return undefined;
  const { rollsBack, ...guard } = terms;
  try {
    return {
      ...guard,
      rollback: rollsBack ? await planRelease(context, 'rollback', old, { byGuard: true }) : undefined,
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ...guard, whyNoRollback: `release ${old.number} could not be started again (${error.message})` };
  }
}

function hasLeftResident(store: Store, application: Application): boolean {
  const { observed } = readResident(store, application.id);
  return !observedResident(store, application) && Boolean(observed?.watch || observed?.schedules.length);
}

/** What the owner scheduled or paused on a server that the application has left. */
function schedulesToCarry(store: Store, application: Application): Deployment['carried'] {
  const left = observedResident(store, application)
    ? []
    : (readResident(store, application.id).observed?.schedules ?? []);
  const carried = left.filter(({ from, paused }) => from === 'owner' || paused);
  return carried.length > 0 ? carried : undefined;
}

function backsUpBefore(
  { store, application }: ReleaseContext,
  release: Release,
  options: PlanOptions,
): boolean | undefined {
  if (options.fill) return canBackUp(store, application) || undefined;
  if (!options.updates) return backsUpFirst(store, application, release);
  const can = canBackUp(store, application);
  if (can === false && !options.withoutBackup)
    throw new Refusal(
      409,
      `A newer image may change the data for good, and no backup plan is in force on this server. Make one on the Backups screen, or send: /update-images ${options.updates.join(' ')} ${withoutBackupFlag}`,
    );
  return can && !options.withoutBackup;
}

/** A name for a Compose project, a folder and a socket, which needs no quoting in any of them. */
function stackName({ name, id }: Application): string {
  const slug = plainWords(name).join('-') || 'app';
  return `${slug.slice(0, 24).replace(/-$/, '')}-${id.slice(0, 6)}`;
}
