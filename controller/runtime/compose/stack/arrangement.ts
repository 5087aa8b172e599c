/** From what a Compose file means, works out how a deployment treats each service. */
import { Refusal } from '../../../contract/refusal.ts';
import type { ServiceItem } from '../../../contract/releases.ts';
import { imagePrefix } from '../names.ts';
import type { Release } from '../release.ts';
import { type ComposeConfig, type ComposeService, dependenciesOf } from './compose-config.ts';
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
  refuseWhatCannotRun(config, release);
  const webNeeds = dependenciesOf(config, recipe.service);
  const awaitedToEnd = entries.flatMap(([, { depends_on }]) =>
    Object.keys(depends_on).filter((name) => depends_on[name]?.condition === 'service_completed_successfully'),
  );

  function roleOf(name: string, { image, restart, healthcheck, ports }: ComposeService): Arranged['role'] {
    if (name === recipe.service) return 'web';
    const staysUp = restart === 'always' || restart === 'unless-stopped' || healthcheck || ports.length > 0;
    if (awaitedToEnd.includes(name) || (recipe.jobs?.includes(name) ?? (isNamedLikeOneShot(name) && !staysUp)))
      return 'job';
    return isBackingImage(image) ? 'backing' : 'process';
  }

  /** A service that names another's image runs the same code. */
  function ownImageOf(name: string, { image, build }: ComposeService): string | undefined {
    const makers = entries.filter(([other, service]) => service.build || other === recipe.service);
    const sameImage = makers.filter(([, service]) => image && service.image === image);
    const [maker] = build ? [name] : (sameImage.find(([, service]) => service.build) ?? sameImage[0] ?? []);
    const repository = maker
      ?.toLowerCase()
      .replace(/[^a-z\d]+/g, '-')
      .replace(/^-|-$/g, '');
    return maker && `${imagePrefix(stack)}/${repository}:${release.number}`;
  }

  return entries.map(([name, service]) => {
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
}

export function refuseUnreachable({ services }: ComposeConfig, name: string): void {
  const web = services[name];
  if (!web) {
    throw new Refusal(
      409,
      `The Compose file has no service "${name}" that is turned on. It has: ${Object.keys(services).join(', ') || 'none'}. Change the recipe's service or profiles.`,
    );
  }
  if (web.network_mode) {
    throw new Refusal(
      409,
      `The web service "${name}" sets network_mode, so the proxy cannot reach it. Remove that line.`,
    );
  }
}

function refuseWhatCannotRun(config: ComposeConfig, { recipe }: Release): void {
  refuseUnreachable(config, recipe.service);
  for (const [name, { network_mode }] of Object.entries(config.services)) {
    if (network_mode !== 'host' || recipe.onHostNetwork.includes(name)) continue;
    throw new Refusal(
      409,
      `"${name}" uses the server's own network, which opens its ports, and the approval did not say so. Write "network_mode: host" plainly in a committed Compose file, or remove it.`,
    );
  }
}
