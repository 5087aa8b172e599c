/** Which of a project's services a release may start. What does not run now stays off. */
import { Refusal } from '../../contract/refusal.ts';
import type { Project } from '../../runtime/compose/adoption/projects.ts';
import { asList, asText } from '../../runtime/compose/recipe/reader/values.ts';
import { type ComposeConfig, replicasOf } from '../../runtime/compose/stack/compose-config.ts';
import { isNamedLikeOneShot } from '../../runtime/compose/stack/roles.ts';

export interface ChosenServices {
  /** Those that run now, and the one-shot ones. */
  started: string[];
  /** They have ended, and run again at each release. */
  oneShots: string[];
}

/** `config` has every profile turned on. `jobs` are the recipe's. */
export function chooseServices(project: Project, { services }: ComposeConfig, jobs?: string[]): ChosenServices {
  const running = project.services.flatMap(({ name, replicas }) => (replicas > 0 ? name : []));
  if (running.length === 0)
    throw new Refusal(409, `No container of ${project.name} is running. Start the services that should run first.`);
  const started = new Set([...running, ...(jobs ?? [])].filter((name) => services[name]));
  const stopped: { name: string; needed: string }[] = [];
  for (const name of started) {
    for (const [needed, { condition, required }] of Object.entries(services[name]?.depends_on ?? {})) {
      const service = services[needed];
      if (!service || replicasOf(service) === 0 || String(required) === 'false') continue;
      if (condition === 'service_completed_successfully' || (!jobs && isNamedLikeOneShot(needed))) started.add(needed);
      else stopped.push({ name, needed });
    }
  }
  const lacking = stopped.find(({ needed }) => !started.has(needed));
  if (lacking)
    throw new Refusal(
      409,
      `${lacking.name} depends on ${lacking.needed}, which is not running, and a release would start it. Start it first, or take it out of depends_on. If it is to run once at each release, list it in the recipe's jobs.`,
    );
  return { started: [...started], oneShots: [...started].filter((name) => !running.includes(name)) };
}

/** Enough profiles to turn all of these services on. */
export function profilesFor(names: string[], config: ComposeConfig): string[] {
  const chosen: string[] = [];
  for (const name of names) {
    const own = asList(config.services[name]?.profiles).map(asText);
    if (!own.some((profile) => chosen.includes(profile))) chosen.push(...own.slice(0, 1));
  }
  return chosen;
}

/** Compose gives all the containers of a service the same named volumes, so they would write to one. */
export function refuseSeparateVolumes({ services }: Project): void {
  for (const { name, mounts, containerNames } of services) {
    const separate = mounts.find((mount) => mounts.some((it) => it !== mount && it.target === mount.target));
    if (separate)
      throw new Refusal(
        409,
        `The containers of ${name} (${containerNames.join(', ')}) each have their own volume or folder at ${separate.target}, and Hallvi can keep only one for a service. Make each a service with a named volume, or save what you need and scale ${name} down to one container.`,
      );
  }
}
