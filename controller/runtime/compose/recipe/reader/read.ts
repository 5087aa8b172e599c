/**
 * What `docker compose config` will say of a commit, worked out on this computer, so that an approval can say what will
 * run before anything is sent. It follows Compose for the fields that Hallvi acts on, and leaves checking the rest to it.
 */

import { dirname, join, normalize, resolve } from 'node:path/posix';
import { checkInput } from '../../../../contract/invalid-input.ts';
import { Refusal } from '../../../../contract/refusal.ts';
import { stackPath } from '../../names.ts';
import { type ComposeConfig, composeConfig } from '../../stack/compose-config.ts';
import { readCommitFile } from '../commit-files.ts';
import { type Loading, loadProject, pathInCommit } from './load.ts';
import { expandPorts, isRemote, refuseTooManyPorts } from './long-syntax.ts';
import { unknownKeys } from './unknown-keys.ts';
import { asList, asMapping, asPairs, asText, isMapping, type Mapping, mapValues } from './values.ts';
import { type Variables, withEnvFile } from './variables.ts';

const home = '/home/owner';
const stack = 'application';
/** A commit is read without the server, so these stand in for its real folders and name. */
export const standIn = { home, stack, releaseFolder: `${home}/${stackPath(stack)}/releases/0` };

/** The path in the repository that a path in a reading stands for, if it is in it at all. */
export const committedPath = (path: unknown): string | undefined => pathInCommit(standIn, asText(path));

export interface Reading {
  /** The services that are turned on. Unlike Compose's own answer it keeps `env_file`, and doubles no `$`. */
  config: ComposeConfig;
  /** Variables with no value and no default. Compose stops for a required one, and leaves any other empty. */
  missing: { name: string; required: boolean; hint?: string }[];
  /** What Compose will refuse, mostly because one of those is empty. */
  problems: string[];
  /** The paths of keys that only a newer Compose might know. */
  unknownKeys: string[];
  /** The profiles of every service, also of those that are turned off. */
  profilesByService: Record<string, string[]>;
  /** The files whose `include` or `extends` leads outside the commit. */
  unread: string[];
  /** The env files that any service or `include` names, inside the commit. They need not exist. */
  envFiles: string[];
}

export interface ComposeFiles {
  /** The exported commit. */
  folder: string;
  files: string[];
  /** The application's variables and secrets, which win over a committed `.env`. */
  values: Record<string, string>;
  profiles?: string[];
}

export async function readCompose({ folder, files, values, profiles = [] }: ComposeFiles): Promise<Reading> {
  const { releaseFolder } = standIn;
  const loading: Loading = {
    ...standIn,
    commitFolder: folder,
    filesRead: 0,
    unset: [],
    unread: [],
    absentEnvFiles: [],
  };
  const base = dirname(files[0] ?? '.');
  const projectFolder = resolve(releaseFolder, base);
  const dotEnv = join(base, '.env');
  const shell = new Map(Object.entries({ HOME: home, PWD: projectFolder, USER: 'owner', PATH: '/usr/bin:/bin' }));
  const text = (await readCommitFile(folder, dotEnv)) ?? '';
  const committed = withEnvFile(dotEnv, text, { earlier: new Map(), fixed: shell }, loading.unset);
  const variables = new Map([...committed, ...Object.entries(values), ['COMPOSE_PROJECT_NAME', stack]]);

  const paths = files.map((file) => resolve(releaseFolder, file));
  const model = await loadProject(loading, paths, { home, folder: projectFolder, variables, trail: [] });
  const all = mapValues(asMapping(model.services), asMapping);
  if (Object.keys(all).length === 0 && loading.unread.length === 0)
    throw new Refusal(
      400,
      `Nothing stands under "services:" in ${files.join(' or ')}, so there is nothing to run. Commit a service there, or name another Compose file or a Dockerfile in the recipe.`,
    );
  refuseTooManyPorts(Object.values(all).flatMap(({ ports }) => asList(ports)));

  const active = profiles.length > 0 ? profiles : (variables.get('COMPOSE_PROFILES') ?? '').split(/\s*,\s*/);
  const turnedOff = Object.keys(all).filter((name) => !isTurnedOn(asList(all[name]?.profiles), active));
  const services = Object.fromEntries(Object.entries(all).filter(([name]) => !turnedOff.includes(name)));
  const config = checked({ ...model, services: mapValues(services, (it) => completed(it, variables, turnedOff)) });
  // An `x-` field counts where a service takes it in.
  const counts = ([top = '', service = '']: string[]) =>
    !top.startsWith('x-') && !(top === 'services' && turnedOff.includes(service));
  const unset = loading.unset.filter(({ name, required, path }) => required || (counts(path) && !variables.has(name)));
  const envFiles = Object.values(all).flatMap(({ env_file }) => asList(env_file).map((it) => asMapping(it).path));
  const unknown = unknownKeys(model);
  const misspelled = unknown.flatMap(({ path, meant }) =>
    meant ? `Compose has no key ${path}. Did you mean "${meant}"?` : [],
  );
  return {
    config,
    missing: [...Map.groupBy(unset, ({ name }) => name)].map(([name, uses]) => ({
      name,
      required: uses.some(({ required }) => required),
      hint: uses.find(({ hint }) => hint)?.hint,
    })),
    problems: [...misspelled, ...(loading.unread.length > 0 ? [] : problemsOf(config))],
    unknownKeys: unknown.flatMap(({ path, meant }) => (meant ? [] : path)),
    profilesByService: mapValues(all, (service) => asList(service.profiles).map(asText)),
    unread: [...new Set(loading.unread)],
    envFiles: [...new Set([...envFiles.flatMap((path) => committedPath(path) ?? []), ...loading.absentEnvFiles])],
  };
}

const isTurnedOn = (profiles: unknown[], active: string[]) =>
  profiles.length === 0 || active.some((name) => name === '*' || profiles.includes(name));

/** Of two entries with one key the later wins, in the place of the earlier. */
const lastOfEach = (items: Mapping[], key: (item: Mapping) => unknown) => [
  ...new Map(items.map((item) => [key(item), item])).values(),
];

/** With Compose's defaults, and what it infers from other fields. */
function completed(service: Mapping, variables: Variables, turnedOff: string[]): Mapping {
  const list = (field: string) => asList(service[field]).map(asMapping);
  const networks = asMapping(service.networks);
  const environment = asPairs(service.environment).map(([name, value]) => [name, value ?? variables.get(name) ?? null]);
  const dependencies = [
    ...impliedDependencies(service).map((name) => [name, { condition: 'service_started' }] as const),
    ...Object.entries(asMapping(service.depends_on)),
  ];
  return {
    ...Object.fromEntries(Object.entries(service).filter(([, value]) => value !== null)),
    ...(isMapping(service.build) && {
      build: { ...(!service.build.dockerfile_inline && { dockerfile: 'Dockerfile' }), ...service.build },
    }),
    environment: Object.fromEntries(environment),
    labels: Object.fromEntries(asPairs(service.labels).map(([name, value]) => [name, value ?? ''])),
    ports: lastOfEach(expandPorts(service.ports), ({ host_ip = '0.0.0.0', published, target, protocol }) =>
      [host_ip, published, target, protocol].join(),
    ),
    volumes: lastOfEach(list('volumes'), ({ target }) => target).map((volume) => ({
      ...volume,
      target: normalize(asText(volume.target)).replace(/(.)\/$/, '$1'),
    })),
    secrets: lastOfEach(list('secrets'), ({ source, target }) => target ?? `/run/secrets/${source}`),
    configs: lastOfEach(list('configs'), ({ source, target }) => target ?? `/${source}`),
    depends_on: Object.fromEntries(dependencies.filter(([name]) => !turnedOff.includes(name))),
    networks: service.network_mode || Object.keys(networks).length > 0 ? networks : { default: null },
  };
}

function impliedDependencies({ links, volumes_from, network_mode, ipc, pid }: Mapping): string[] {
  const named = [...asList(links), ...asList(volumes_from)].map((each) => asText(each).split(':')[0] ?? '');
  const shared = [network_mode, ipc, pid].flatMap((mode) => /^service:(.+)/.exec(asText(mode))?.[1] ?? []);
  return [...named.filter((name) => name !== 'container'), ...shared];
}

function checked(model: Mapping): ComposeConfig {
  const result = checkInput(composeConfig, model, 'The file');
  if (result.problems) throw new Refusal(400, `Compose cannot read the Compose file. ${result.problems[0]}`);
  return result.data;
}

function problemsOf({ services, volumes: declared }: ComposeConfig): string[] {
  return Object.entries(services).flatMap(([name, { image, build, provider, ports, volumes }]) =>
    [
      !image && !build && !provider && `${name} has neither an image nor a build.`,
      !build && /[:@/]$|^[:@/]/.test(image ?? '') && `The name of the image of ${name} is incomplete.`,
      ports.some(({ target }) => target < 1 || target > 65_535) && `One of the ports of ${name} is not a port.`,
      ...volumes.map(
        ({ type, source, target }) => type === 'bind' && !source && `${name} mounts nothing at ${target}.`,
      ),
      ...volumes.map(
        ({ type, source }) =>
          type === 'volume' &&
          source !== undefined &&
          !Object.hasOwn(declared, source) &&
          `${name} mounts the volume ${source}, which is not declared under the top-level "volumes:".`,
      ),
    ].filter((problem) => typeof problem === 'string'),
  );
}

/** A service's Dockerfile, if that is in the repository. */
export function dockerfilePath(build: unknown): string | undefined {
  const { context, dockerfile } = asMapping(build);
  return dockerfile && !isRemote(asText(context))
    ? committedPath(resolve(asText(context), asText(dockerfile)))
    : undefined;
}
