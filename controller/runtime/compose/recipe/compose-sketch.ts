/**
 * A first reading of Compose files, on this computer, so that an approval can say what will run before anything is
 * sent. It forgives whatever it does not understand: Compose itself reads the files on the server.
 */
import { isUtf8 } from 'node:buffer';
import { dirname, join } from 'node:path/posix';
import { parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { messageOf, Refusal } from '../../../contract/refusal.ts';
import { decodeSaved, encodingOf } from '../../../contract/text.ts';
import { readCommitBytes } from './commit-files.ts';

export interface ServiceSketch {
  name: string;
  image: string | undefined;
  built: boolean;
  dockerfile: string | undefined;
  /** Container ports. NaN stands for one that a variable hides. */
  published: number[];
  exposed: number[];
  envFiles: string[];
  /** The Compose secrets that it reads from files in the repository. */
  secretFiles: { name: string; path: string }[];
  profiles: string[];
  onHostNetwork: boolean;
  privileged: boolean;
}

const maybe = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const word = z.union([z.string(), z.number()]).transform(String);
const envFile = z.union([z.string(), z.object({ path: z.string() }).transform(({ path }) => path)]);
const port = z.union([
  word,
  z.object({ target: word, protocol: z.string().default('tcp') }).transform((it) => `${it.target}/${it.protocol}`),
]);

const service = z
  .object({
    image: maybe(z.string()),
    build: maybe(
      z.union([
        z.string().transform((context) => ({ context, dockerfile: 'Dockerfile' })),
        z.object({ context: z.string().default('.'), dockerfile: z.string().default('Dockerfile') }),
      ]),
    ),
    ports: maybe(z.array(port)),
    expose: maybe(z.array(word)),
    env_file: maybe(z.union([z.array(envFile), envFile.transform((path) => [path])])),
    secrets: maybe(z.array(z.union([z.string(), z.object({ source: z.string() }).transform(({ source }) => source)]))),
    profiles: maybe(z.array(z.string())),
    network_mode: maybe(z.string()),
    privileged: maybe(z.boolean()),
    volumes: maybe(z.array(z.unknown())),
  })
  .catch({});

const composeFile = z
  .object({
    services: z.record(z.string(), service).catch({}),
    include: z.unknown().optional(),
    secrets: z.record(z.string(), z.object({ file: maybe(z.string()) }).catch({})).catch({}),
  })
  .catch({ services: {}, secrets: {} });

/** The secret of Hallvi's that stands in for a Compose secret whose file is not committed. */
export const secretNameFor = (name: string): string => name.toUpperCase().replace(/\W/g, '_').replace(/^\d/, '_$&');

export async function sketchServices(folder: string, files: string[], variable: Variables): Promise<ServiceSketch[]> {
  const base = dirname(files[0] ?? '.');
  const fill = (text: string) => fillIn(text, variable);
  const inRepository = (...parts: string[]) =>
    parts.some((part) => /^[/~]|\$|:\/\//.test(fill(part))) || join(base, ...parts.map(fill)).startsWith('..')
      ? undefined
      : join(base, ...parts.map(fill));
  const sketches = new Map<string, ServiceSketch>();

  const parsed = (await Promise.all(files.map((file) => readComposeFile(folder, file)))).flat();
  if (parsed.every(({ services, include }) => Object.keys(services).length === 0 && !include))
    throw new Refusal(
      400,
      `Nothing stands under "services:" in ${files.join(' or ')}, so there is nothing to run. Commit a service there, or name another Compose file or a Dockerfile in the recipe.`,
    );
  const secrets = new Map(parsed.flatMap((file) => Object.entries(file.secrets)));
  const secretFile = (name: string) => {
    const file = secrets.get(name)?.file;
    const path = file && inRepository(file);
    return path ? [{ name, path }] : [];
  };

  for (const { services } of parsed) {
    for (const [name, found] of Object.entries(services)) {
      const before = sketches.get(name);
      const ports = (texts: string[] = []) => texts.flatMap((text) => containerPort(fill(text)));
      sketches.set(name, {
        name,
        image: found.image ? fill(found.image) : before?.image,
        built: Boolean(found.build || before?.built),
        dockerfile: found.build ? inRepository(found.build.context, found.build.dockerfile) : before?.dockerfile,
        published: [...(before?.published ?? []), ...ports(found.ports)],
        exposed: [...(before?.exposed ?? []), ...ports(found.expose)],
        envFiles: [...(before?.envFiles ?? []), ...(found.env_file ?? []).flatMap((path) => inRepository(path) ?? [])],
        secretFiles: [...(before?.secretFiles ?? []), ...(found.secrets ?? []).flatMap(secretFile)],
        profiles: found.profiles ?? before?.profiles ?? [],
        onHostNetwork: found.network_mode ? found.network_mode === 'host' : Boolean(before?.onHostNetwork),
        privileged: Boolean(
          found.privileged || before?.privileged || /docker\.sock/.test(JSON.stringify(found.volumes ?? [])),
        ),
      });
    }
  }
  return [...sketches.values()];
}

/** Compose merges the documents of one file as it does files. It also takes CR line ends, and UTF-16 that is marked. */
async function readComposeFile(folder: string, file: string) {
  const bytes = await readCommitBytes(folder, file);
  if (!bytes) throw new Refusal(404, `The recipe names ${file}, and this commit has no such file.`);
  const isReadable = encodingOf(bytes) === 'utf-8' ? isUtf8(bytes) : !bytes.subarray(0, 2).includes(0);
  if (!isReadable)
    throw new Refusal(400, `${file} is saved in an encoding that Compose cannot read. Commit it as UTF-8.`);
  const text = decodeSaved(bytes).replace(/\r\n?/g, '\n');
  try {
    return parseAllDocuments(text, { merge: true, logLevel: 'error' }).map((document) => {
      if (document.errors[0]) throw document.errors[0];
      return composeFile.parse(document.toJS({ maxAliasCount: 10_000 }));
    });
  } catch (error) {
    throw new Refusal(400, `${file} is not valid YAML. ${messageOf(error).split('\n')[0]?.replace(/:$/, '.')}`);
  }
}

export type Variables = (name: string) => string | undefined;

/** Fills in the variables that have a value or a default, and leaves the rest. */
export function fillIn(text: string, variable: Variables): string {
  return text.replace(
    /\$(?:(\w+)|\{(\w+)(?::?-([^${}]*)|:?\?[^}]*)?\})/g,
    (whole, bare, braced, fallback) => variable(bare ?? braced) || (fallback ?? whole),
  );
}

export function containerPort(text: string): number[] {
  return text.endsWith('/udp') ? [] : [Number(/(?:^|:)(\d+)(?:\/tcp)?$/.exec(text)?.[1])];
}
