/** From what a Compose file means, works out how a deployment treats each service. */

import { Refusal } from '../../../contract/refusal.ts';
import type { ServiceItem } from '../../../contract/releases.ts';
import { releaseImage } from '../names.ts';
import type { Release, ResolvedRecipe } from '../release.ts';
import {
  awaitedToEnd,
  type ComposeConfig,
  type ComposeService,
  carrierOf,
  dependenciesOf,
  replicasOf,
} from './compose-config.ts';
import { isBackingImage, isNamedLikeOneShot } from './roles.ts';

export interface Arranged {
  name: string;
  config: ComposeService;
  role: ServiceItem['role'];
  /** The image that belongs to this release, for a service that runs the application's own code. */
  ownImage: string | undefined;
  /** The web service may use it, so requests are held while it is replaced. */
  needed: boolean;
  /** It starts once the web service is healthy, and not before it. */
  later: boolean;
}

/** `upgraded` is a database that this deployment moves to a new volume. */
export function arrange(config: ComposeConfig, stack: string, release: Release, upgraded?: string): Arranged[] {
  const { recipe } = release;
  const entries = Object.entries(config.services);
  refuseWhatCannotRun(config, recipe);
  const webNeeds = dependenciesOf(config, recipe.service);
  const awaited = awaitedToEnd(config);

  function roleOf(name: string, { image, restart, healthcheck, ports }: ComposeService): Arranged['role'] {
    if (name === recipe.service) return 'web';
    if (recipe.endpoints?.some(({ service }) => service === name)) return isBackingImage(image) ? 'backing' : 'process';
    const staysUp = restart === 'always' || restart === 'unless-stopped' || healthcheck || ports.length > 0;
    if (awaited.includes(name) || (recipe.jobs?.includes(name) ?? (isNamedLikeOneShot(name) && !staysUp))) return 'job';
    return isBackingImage(image) ? 'backing' : 'process';
  }

  /** A service that names another's image runs the same code. */
  function ownImageOf(name: string, { image, build }: ComposeService): string | undefined {
    const makers = entries.filter(([other, service]) => service.build || other === recipe.service);
    const sameImage = makers.filter(([, service]) => image && service.image === image);
    const [maker] = build ? [name] : (sameImage.find(([, service]) => service.build) ?? sameImage[0] ?? []);
    return maker && releaseImage(stack, maker, release.number);
  }

  const arranged = entries.map(([name, service]) => {
    const role = roleOf(name, service);
    const ownImage = ownImageOf(name, service);
    const needsWeb = dependenciesOf(config, name).has(recipe.service);
    const needed = role !== 'web' && role !== 'job' && !needsWeb && (webNeeds.has(name) || !ownImage);
    const afterMigration = Boolean(recipe.migrate && ownImage) && role === 'process' && !webNeeds.has(name);
    // What a service writes to the new volume is lost if the upgrade is then undone.
    const mayWrite =
      upgraded !== undefined &&
      name !== upgraded &&
      (role === 'process' || (role === 'backing' && dependenciesOf(config, name).has(upgraded)));
    return {
      name,
      config: service,
      role,
      ownImage,
      needed,
      later: needsWeb || afterMigration || (mayWrite && !webNeeds.has(name)),
    };
  });
  const isLater = (name: string | undefined) => arranged.some((it) => it.name === name && it.later);
  return arranged.map((it) => ({ ...it, later: it.later || isLater(carrierOf(it.config)) }));
}

export const saysWhenToRestart = ({ config }: Arranged): boolean =>
  Boolean(config.restart || config.deploy?.restart_policy);

/** Whether it plainly stays up. Only such a service is given a restart policy, which would run a one-shot service over and over. */
export function isServer({ role, config }: Arranged): boolean {
  if (role === 'job') return false;
  const backs = role === 'backing' && (!config.command || config.volumes.some(({ type }) => type === 'volume'));
  return role === 'web' || backs || config.ports.length > 0 || Boolean(config.healthcheck || config.expose);
}

function refuseUnreachable({ services }: ComposeConfig, name: string, http = true): void {
  const web = services[name];
  if (!web) {
    throw new Refusal(
      409,
      `The Compose file has no service "${name}" that is turned on. It has: ${Object.keys(services).join(', ') || 'none'}. Change the recipe's service or profiles.`,
    );
  }
  if (web.network_mode && http) {
    throw new Refusal(
      409,
      `The web service "${name}" sets network_mode, so the proxy cannot reach it. Remove that line, or set "http" to false in the recipe to run it with no private link or domain.`,
    );
  }
}

function refuseWhatCannotRun(config: ComposeConfig, recipe: ResolvedRecipe): void {
  const { services } = config;
  refuseUnreachable(config, recipe.service, recipe.http);
  for (const name of [recipe.service, ...(recipe.endpoints ?? []).map(({ service }) => service)]) {
    const service = services[name];
    if (!service)
      throw new Refusal(
        409,
        `The recipe has an endpoint on "${name}", and the Compose file has no such service that is turned on. It has: ${Object.keys(services).join(', ')}.`,
      );
    if (replicasOf(service) === 0)
      throw new Refusal(409, `"${name}" has 0 replicas, so nothing would run. Give it 1 or more.`);
    if (service.network_mode && name !== recipe.service)
      throw new Refusal(
        409,
        `The endpoint's service "${name}" sets network_mode, so the proxy cannot reach it. Remove that line.`,
      );
  }
  for (const [name, { network_mode }] of Object.entries(services)) {
    if (network_mode !== 'host' || recipe.onHostNetwork.includes(name)) continue;
    throw new Refusal(
      409,
      `"${name}" uses the server's own network, which opens its ports, and the approval did not say so. Write "network_mode: host" plainly in a committed Compose file, or remove it.`,
    );
  }
}
