/**
 * Gives each service the environment that its container has. The containers count for more than the files: a value may
 * have come from a shell, or a file may have been edited since.
 */
import { dirname, join } from 'node:path/posix';
import { envFileValues } from '../../../vault/env-file.ts';
import { readCommitFile } from '../recipe/commit-files.ts';
import { type ComposeFiles, committedPath, type Reading, readCompose } from '../recipe/reader/read.ts';
import { asList, asMapping } from '../recipe/reader/values.ts';
import { withEnvFile } from '../recipe/reader/variables.ts';
import type { ComposeConfig, ComposeService } from '../stack/compose-config.ts';
import type { RunningService } from './projects.ts';

interface ServiceEnvironment {
  /** For each of its variables that the files do not give, the name of the value to take. */
  takes: Record<string, string>;
  /** It names an env file outside the project's folder, which a release does not have. */
  dropsEnvFiles: boolean;
}

export interface AdoptedEnvironment {
  /** Those that the services need beside the values that were given. */
  added: Map<string, string>;
  /** The services that read the project's .env, and so get every value. */
  readers: string[];
  services: Map<string, ServiceEnvironment>;
}

const marker = (index: number) => `hallvi0unset${index}z`;

/** Finds the values that only a shell gave, by where their names stand in a service's environment or image. */
export async function recoverUnset(
  files: ComposeFiles,
  { missing }: Reading,
  running: RunningService[],
): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  if (missing.length === 0) return found;
  const markers = Object.fromEntries(missing.map(({ name }, index) => [name, marker(index)]));
  const { config } = await readCompose({ ...files, values: { ...files.values, ...markers } });
  const pairs = running.flatMap(({ name, image, environment }) => [
    [config.services[name]?.image, image],
    ...Object.entries(config.services[name]?.environment ?? {}).map(([key, it]) => [it, environment.get(key)]),
  ]);
  for (const [template, actual] of pairs) {
    const [before = '', index, after = '', ...more] = String(template).split(/hallvi0unset(\d+)z/);
    const name = missing[Number(index)]?.name;
    if (!name || more.length > 0 || typeof actual !== 'string' || found.has(name)) continue;
    if (actual.startsWith(before) && actual.endsWith(after) && actual.length > before.length + after.length)
      found.set(name, actual.slice(before.length, actual.length - after.length));
  }
  return found;
}

/** `text` is that of the Compose files. A name that it mentions is never given a new meaning. */
export async function matchEnvironment(
  files: ComposeFiles & { text: string },
  { services }: ComposeConfig,
  running: RunningService[],
): Promise<AdoptedEnvironment> {
  const { folder, values, text } = files;
  const dotEnv = join(dirname(files.files[0] ?? '.'), '.env');
  const readers = Object.keys(services).filter((name) => envFilesOf(services[name]).includes(dotEnv));
  const adopted: AdoptedEnvironment = { added: new Map(), readers, services: new Map() };

  /** The variable's own name, unless that would change what Compose or another service sees. */
  function nameFor(service: string, key: string, value: string): string {
    const [own = '', prefixed] = [key, `${service}_${key}`].map((it) => it.replace(/\W/g, '_').replace(/^\d/, '_$&'));
    const isNewToNoReader = running.every((it) => !readers.includes(it.name) || it.environment.get(own) === value);
    for (let tries = 0; ; tries++) {
      const name = tries === 0 ? own : `${prefixed?.toUpperCase()}${tries > 1 ? `_${tries}` : ''}`;
      const held = values[name] ?? adopted.added.get(name);
      if (held === value) return name;
      const isTaken = held !== undefined || new RegExp(`\\b${name}\\b`).test(text) || /^(COMPOSE|DOCKER)_/.test(name);
      if (isTaken || (tries === 0 && (!isNewToNoReader || /^(PATH|HOME|PWD|USER)$/.test(name)))) continue;
      adopted.added.set(name, value);
      return name;
    }
  }

  for (const { name, environment, imageEnvironment } of running) {
    const service = services[name];
    if (!service) continue;
    const envFiles = envFilesOf(service);
    const dropsEnvFiles = envFiles.includes(undefined);
    const given = new Map([
      ...imageEnvironment,
      ...(await committedValues(folder, dropsEnvFiles ? [] : envFiles, values)),
      ...(readers.includes(name) ? Object.entries(values) : []),
      ...Object.entries(service.environment).filter(([, value]) => value !== null),
    ]);
    const lacking = [...environment].filter(([key, value]) => given.get(key) !== value);
    const takes = Object.fromEntries(lacking.map(([key, value]) => [key, nameFor(name, key, value)]));
    adopted.services.set(name, { takes, dropsEnvFiles });
  }
  return adopted;
}

/** Undefined stands for one outside the release. */
const envFilesOf = (service: ComposeService | undefined) =>
  asList(service?.env_file).map((file) => committedPath(asMapping(file).path));

async function committedValues(folder: string, paths: (string | undefined)[], values: Record<string, string>) {
  const found = new Map<string, string>();
  for (const path of paths.filter((each) => each !== undefined)) {
    const text = (await readCommitFile(folder, path)) ?? '';
    const earlier = new Map([...found, ...Object.entries(values)]);
    const read = withEnvFile(path, text, { earlier, fixed: new Map() }, []);
    for (const name of envFileValues(text).keys()) found.set(name, read.get(name) ?? '');
  }
  return found;
}
