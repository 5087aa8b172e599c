/** Makes a plain Compose file of a template of Coolify's. It is added beside the template, which stays as it is. */
import { dirname, join } from 'node:path/posix';
import type { Recipe } from '../../../../contract/recipe.ts';
import { readCommitBytes } from '../commit-files.ts';
import { asList, asMapping, asPairs, asText, isMapping, type Mapping, mapValues } from '../reader/values.ts';
import { sharedDefaults, withDefaults } from './defaults.ts';
import { translateMount } from './mounts.ts';
import { addressVariable, type ParsedTemplate, parseTemplate } from './parse.ts';

/** A service's request for an address. */
export interface Declared {
  /** SHOP, for `SERVICE_URL_SHOP_3000`. */
  name: string;
  service: string;
  port: number | undefined;
  /** Such as `/api`, where it shares a domain. */
  path: string | undefined;
}

export interface Translation extends Pick<ParsedTemplate, 'isListed' | 'port'> {
  composeFile: string;
  /** That file, and those that the template has inline. */
  files: NonNullable<Recipe['files']>;
  /** The variables that it uses. */
  used: string[];
  declared: Declared[];
}

/** Undefined for a plain Compose file. */
export async function translateTemplate(
  folder: string,
  file: string,
  wasTemplate: boolean,
): Promise<Translation | undefined> {
  const bytes = await readCommitBytes(folder, file);
  const template = bytes && parseTemplate(file, bytes, wasTemplate);
  if (!template) return undefined;
  const defaults = sharedDefaults(template.services);
  const mounts = mapValues(template.services, ({ volumes }, name) =>
    asList(volumes).map((mount) => translateMount(name, mount, defaults)),
  );
  const allMounts = Object.values(mounts).flat();
  const services = mapValues(template.services, ({ exclude_from_hc: _, networks, ...service }, name) => ({
    ...service,
    ...('environment' in service && { environment: settingsOf(service) }),
    ...('volumes' in service && { volumes: mounts[name]?.map(({ mount }) => mount) }),
    // Coolify puts every service on one network, whichever others it names.
    ...(networks && !service.network_mode ? { networks: { default: null, ...byName(networks) } } : {}),
  }));
  const networks = Object.values(template.services).flatMap((service) => Object.keys(byName(service.networks)));
  const { content, used } = withDefaults(
    {
      ...Object.fromEntries(Object.entries(template.content).filter(([key]) => !key.startsWith('x-'))),
      services,
      volumes: { ...byName(allMounts.flatMap(({ volume }) => volume || [])), ...asMapping(template.content.volumes) },
      networks: { ...byName(networks), ...asMapping(template.content.networks) },
    },
    defaults,
  );

  const passedOn = Object.values(template.services).flatMap((service) =>
    Object.entries(settingsOf(service)).flatMap(([name, value]) => (value === null ? name : [])),
  );
  const declared = Object.entries(template.services).flatMap(([name, service]) => declaredBy(name, service, used));
  const beside = (path: string) => join(dirname(file), path);
  const composeFile = beside('compose.hallvi.yaml');
  return {
    composeFile,
    files: [
      { path: composeFile, content: `${JSON.stringify(content, null, 2)}\n` },
      ...allMounts.flatMap(({ file: inline }) => (inline ? { ...inline, path: beside(inline.path) } : [])),
    ],
    used: [...new Set([...used, ...passedOn])],
    declared: declared.filter((each) => !isRepeat(each, declared)),
    isListed: template.isListed,
    port: template.port,
  };
}

const byName = (names: unknown): Mapping =>
  isMapping(names) ? names : Object.fromEntries(asList(names).map((name) => [asText(name), null]));

/** An address that is declared with `=` gets its value as one that is declared without. */
const settingsOf = ({ environment }: Mapping): Record<string, string | null> =>
  Object.fromEntries(
    asPairs(environment).map(([name, value]) => [name, addressVariable.test(name) ? value || null : value]),
  );

/** A worker often has a copy of the web service's settings. The address is the first one's, or the one's with a port. */
function isRepeat(declared: Declared, all: Declared[]): boolean {
  const same = all.filter(({ name, path }) => name === declared.name && path === declared.path);
  return declared !== same.find(({ port }) => port === (declared.port ?? same.find((each) => each.port)?.port));
}

function declaredBy(service: string, { environment }: Mapping, used: Set<string>): Declared[] {
  const named = asPairs(environment).flatMap(([key, value]): Declared[] => {
    const [, , name, port] = addressVariable.exec(key) ?? [];
    const path = value && /^\/./.test(value) ? value : undefined;
    return name && /^($|[/$])/.test(value ?? '') ? [{ name, service, port: Number(port) || undefined, path }] : [];
  });
  // Using an address that is named after the service asks for it too.
  const name = service.replace(/[-.]/g, '_').toUpperCase();
  const isUsed = used.has(`SERVICE_URL_${name}`) || used.has(`SERVICE_FQDN_${name}`);
  return named.length === 0 && isUsed ? [{ name, service, port: undefined, path: undefined }] : named;
}
