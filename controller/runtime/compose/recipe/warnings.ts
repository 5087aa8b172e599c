/** What looks like a mistake in a recipe or a Compose file. None is refused, since one recipe serves many commits. */
import { clipped } from '../../../contract/text.ts';
import type { ComposeService } from '../stack/compose-config.ts';
import type { Survey } from './survey.ts';
import { declaredPorts } from './web/ports.ts';

export const warningLabel = 'Warning';

const list = (names: string[]) => clipped([...new Set(names)].join(', '), 300) || 'none';

/** `web` is the main service. */
export function warningsOf(survey: Survey, web: string): string[] {
  const { unknownKeys, unread } = survey.reading;
  return [
    ...(unknownKeys.length > 0
      ? [`Hallvi knows no Compose key ${list(unknownKeys)}. The release stops if the server’s Compose does not either.`]
      : []),
    // What the recipe names may be in a file that only the server can read.
    ...(unread.length > 0 ? [] : [...unknownNames(survey), ...wrongPorts(survey, web)]),
  ];
}

function unknownNames({ given, reading: { config, profilesByService } }: Survey): string[] {
  const services = Object.keys(profilesByService);
  const volumes = Object.entries(config.volumes).flatMap(([key, { name, external }]) =>
    external ? (name ?? key) : [],
  );
  const fields = [
    ['profiles', 'profile', Object.values(profilesByService).flat()],
    ['jobs', 'service', services],
    ['environmentFor', 'service', services],
    ['createVolumes', 'external volume', volumes],
  ] as const;
  return fields.flatMap(([field, what, known]) =>
    (given[field] ?? [])
      .filter((name) => !known.includes(name))
      .map(
        (name) => `The recipe’s ${field} has "${name}", and this commit has no such ${what}. It has: ${list(known)}.`,
      ),
  );
}

function wrongPorts({ given, services }: Survey, web: string): string[] {
  const visited = [...(given.port ? [{ service: web, port: given.port }] : []), ...(given.endpoints ?? [])];
  const outside = visited.flatMap(({ service: name, port }) => {
    const service = services.find((each) => each.name === name);
    const mapping = service?.config.ports.find((each) => publishes(each, port));
    if (!service || !mapping || declaredPorts(service).includes(port)) return [];
    return `The recipe sends visitors to port ${port} of ${name}, which is the server’s side of "${mapping.published}:${mapping.target}". Give the port inside the container, ${mapping.target}.`;
  });
  const mappings = services.flatMap(({ config }) => config.ports);
  // A service on the server's own network opens its ports itself.
  const isOnHost = services.some(({ config }) => config.network_mode === 'host');
  const unpublished = (given.publicPorts ?? []).filter(
    (port) => !isOnHost && !mappings.some((each) => publishes(each, port)),
  );
  const published = list(mappings.flatMap((each) => each.published || []));
  return [
    ...outside,
    ...unpublished.map(
      (port) => `The recipe’s publicPorts has ${port}, which no service publishes. They publish: ${published}.`,
    ),
  ];
}

const publishes = ({ published }: ComposeService['ports'][number], port: number) => Number(published) === port;
