/** Which services of a stack have replicas by the owner's wish, and whether they can. */
import { Refusal } from '../../../contract/refusal.ts';
import type { Runtime, Scale, ScaledStack } from '../../runtime.ts';
import type { Release } from '../release.ts';
import { arrange } from './arrangement.ts';
import { type ComposeConfig, replicasOf } from './compose-config.ts';

export function scaledStack(config: ComposeConfig, stack: string, { recipe }: Release): ScaledStack {
  function visitedPorts(name: string): number[] {
    const further = (recipe.endpoints ?? []).flatMap(({ service, port }) => (service === name ? port : []));
    const [only, another] = config.services[name]?.ports ?? [];
    const main = name === recipe.service && (recipe.port ?? (another ? undefined : only?.target));
    return main ? [main, ...further] : further;
  }
  return { stack, config, http: recipe.http !== false, visitedPorts };
}

export interface Scalability {
  service: string;
  obstacles: string[];
  ignores: string[];
}

/** For each service that stays up. */
export function scalabilityOf(runtime: Runtime, config: ComposeConfig, release: Release): Scalability[] {
  const stack = scaledStack(config, 'stack', release);
  return arrange(config, 'stack', release).map((service) => ({
    service: service.name,
    obstacles: runtime.obstacles(stack, service),
    ignores: runtime.ignores(service),
  }));
}

export const describeObstacles = ({ service, obstacles }: Scalability): string =>
  `${service} cannot have several replicas: it ${obstacles.join(', and ')}.`;

/** A count for a service that this release lacks is no error, since another release may have that service. */
export function refuseUnscalable(runtime: Runtime, config: ComposeConfig, release: Release, scale: Scale = {}): void {
  if (!Object.values(scale).some((count) => count > 1)) return;
  const stuck = scalabilityOf(runtime, config, release).filter(
    ({ service, obstacles }) => (scale[service] ?? 1) > 1 && obstacles.length > 0,
  );
  if (stuck.length === 0) return;
  const back = stuck.map(({ service }) => `${service}=1`).join(' ');
  throw new Refusal(
    409,
    `${stuck.map(describeObstacles).join(' ')} Change that in the Compose file, or keep it at one: /scale ${back}`,
  );
}

/** Sets how many containers Compose makes of each scaled service: all its replicas, or one template in a cluster. */
export function withScale(config: ComposeConfig, runtime: Runtime, scale: Scale = {}): ComposeConfig {
  const services = Object.entries(config.services).map(([name, service]) => {
    const replicas = scale[name] && (runtime.composeStarts ? scale[name] : 1);
    return [
      name,
      replicas && replicas !== replicasOf(service)
        ? { ...service, scale: undefined, deploy: { ...service.deploy, replicas } }
        : service,
    ];
  });
  return { ...config, services: Object.fromEntries(services) };
}
