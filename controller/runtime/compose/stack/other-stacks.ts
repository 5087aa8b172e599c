/** What else is on the server, and what a stack must therefore leave alone. */
import { Refusal } from '../../../contract/refusal.ts';
import type { ResolvedRecipe } from '../release.ts';
import type { ComposeConfig } from './compose-config.ts';

export interface OtherStacks {
  /** The ports that other stacks publish, or that the server's own programs listen on. */
  ports: Set<string>;
  /** The ports that this stack publishes now. */
  ownPorts: Set<string>;
  /** The Compose project that made each, by keys such as `volume shop_data`. */
  owners: Map<string, string>;
}

/** Takes the line that remote/release/configure.sh prints. The ports of an `adopted` project pass to the stack. */
export function readOtherStacks(printed: string, stack: string, adopted = stack): OtherStacks {
  const [ports, ownPorts, owners] = [new Set<string>(), new Set<string>(), new Map<string, string>()];
  for (const line of printed.split(';')) {
    const [kind, name = '', owner] = line.split(' ');
    if (kind === 'listener') ports.add(String(Number.parseInt(name, 16)));
    else if (kind === 'container')
      for (const port of publishedIn(line)) (owner === stack || owner === adopted ? ownPorts : ports).add(port);
    else if (owner && owner !== stack) owners.set(`${kind} ${name}`, owner);
  }
  for (const port of ownPorts) ports.delete(port);
  return { ports, ownPorts, owners };
}

/** Docker writes neighbouring ports as a range. */
function publishedIn(line: string): string[] {
  return [...line.matchAll(/:(\d+)(?:-(\d+))?->/g)].flatMap(([, first, last = first]) =>
    Array.from({ length: Number(last) - Number(first) + 1 }, (_, index) => String(Number(first) + index)),
  );
}

export function refuseWhatIsTaken(config: ComposeConfig, recipe: ResolvedRecipe, { ports, owners }: OtherStacks): void {
  for (const kind of ['volume', 'network'] as const) {
    for (const { name, external } of Object.values(config[`${kind}s`])) {
      const owner = owners.get(`${kind} ${name}`);
      if (external || !owner) continue;
      throw new Refusal(
        409,
        `The ${kind} "${name}" belongs to "${owner}", another application on this server. Remove its "name:" from the Compose file to get a separate one, or add "external: true" to share it.`,
      );
    }
  }
  for (const { published = '', protocol, host_ip } of Object.values(config.services).flatMap((it) => it.ports)) {
    if (protocol !== 'tcp' || host_ip || !ports.has(published) || !recipe.publicPorts?.includes(Number(published)))
      continue;
    throw new Refusal(
      409,
      `Another program on the server is using port ${published}. Stop it, or publish another port in the Compose file and the recipe.`,
    );
  }
}
