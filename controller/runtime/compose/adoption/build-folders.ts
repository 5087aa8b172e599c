/** Compares the folders that a project's images were built from with the commit that a release builds them from. */
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, normalize, relative } from 'node:path/posix';
import { Refusal } from '../../../contract/refusal.ts';
import { withParameters } from '../../../hosts/parameters.ts';
import hashProgram from '../../../remote/adopt/hash-context.sh';
import { askDocker } from '../ask.ts';
import { readCommitFile } from '../recipe/commit-files.ts';
import { committedPath } from '../recipe/reader/read.ts';
import { asMapping } from '../recipe/reader/values.ts';
import type { ComposeConfig } from '../stack/compose-config.ts';
import type { Project, Server } from './projects.ts';
import { hashOf, linesOf } from './server-files.ts';

const mostFiles = 10_000;
const mostNamed = 10;
/** As in hash-context.sh. */
const generated = /(^|\/)(\.git|node_modules|__pycache__|\.venv)(\/|$)/;

interface Compared {
  server: Server;
  project: Project;
  /** The commit's files on this computer. */
  checkout: string;
  /** The folder on the server that stands for the top of the commit. */
  root: string;
  /** The commit's paths that are compared elsewhere. */
  composeFiles: string[];
}

/** A sentence for each folder that differs, of those from which the `started` services are built. */
export async function buildDifferences(
  compared: Compared,
  config: ComposeConfig,
  started: string[],
): Promise<string[]> {
  const contextOf = (name: string) => committedPath(asMapping(config.services[name]?.build).context);
  const sentences: string[] = [];
  for (const [context, names] of Map.groupBy(started, contextOf)) {
    if (!context) continue;
    const changes = await changesIn(compared, context, names);
    if (changes.length > 0)
      sentences.push(
        `${names.join(', ')} will be built from the commit, and not from ${join(compared.root, context)}. ${changes.join(' ')} Commit what the image needs.`,
      );
  }
  return sentences;
}

async function changesIn(compared: Compared, context: string, services: string[]): Promise<string[]> {
  const { server, project, checkout, root, composeFiles } = compared;
  const [folder, committed] = [join(root, context), join(checkout, context)];
  // A mount that the service has, or that is not committed, holds data and not code.
  const mounted = project.services.flatMap(({ name, mounts }) =>
    mounts.flatMap(({ source }) => {
      const path = source.startsWith(`${folder}/`) ? source.slice(folder.length + 1) : undefined;
      return path && (services.includes(name) || !existsSync(join(committed, path))) ? path : [];
    }),
  );
  const skipped = [...mounted, ...composeFiles.map((path) => relative(join('/', context), join('/', path)))];
  const isIgnored = dockerIgnore((await readCommitFile(checkout, join(context, '.dockerignore'))) ?? '');
  const counts = (path: string) =>
    !generated.test(path) && !skipped.some((it) => `${path}/`.startsWith(`${it}/`)) && !isIgnored(path);

  const { hashes, isWhole } = await hashFolder(server, folder, skipped);
  const entries = await readdir(committed, { recursive: true, withFileTypes: true }).catch(() => []);
  const inCommit = new Set(
    entries.flatMap((it) => (it.isDirectory() ? [] : relative(committed, join(it.parentPath, it.name)))),
  );
  const onServer = [...hashes.keys()].filter(counts);
  const edited: string[] = [];
  for (const path of onServer.filter((it) => inCommit.has(it) && hashes.get(it) !== '-'))
    if (hashes.get(path) !== (await hashOf(join(committed, path)))) edited.push(path);
  const missing = isWhole ? [...inCommit].filter((path) => !hashes.has(path) && counts(path)) : [];
  return [
    ...listed('Edited there', edited),
    ...listed(
      'Only there',
      onServer.filter((path) => !inCommit.has(path)),
    ),
    ...listed('Missing there', missing),
    ...(isWhole ? [] : ['Hallvi could not compare all of it.']),
  ];
}

async function hashFolder({ host, signal }: Server, folder: string, skipped: string[]) {
  const program = withParameters(hashProgram, { folder, most: mostFiles });
  const printed = await askDocker(host, program, { input: linesOf(skipped), signal }).catch((error) => {
    if (error instanceof Refusal) return 'unread';
    throw error;
  });
  const files = printed.split('\n').flatMap((line) => (line ? [/^([\da-f]{64}|-) {2}\.\/(.*)$/.exec(line)] : []));
  return {
    hashes: new Map(files.flatMap((found) => (found ? [[found[2] ?? '', found[1]] as const] : []))),
    isWhole: !files.includes(null),
  };
}

/** The last line that matches a path, or a folder above it, decides. */
function dockerIgnore(text: string): (path: string) => boolean {
  const lines = text.split('\n').map((line) => line.trim());
  const rules = lines
    .filter((line) => line && !line.startsWith('#'))
    .map((line) => ({ ignores: !line.startsWith('!'), pattern: patternOf(line.replace(/^!\s*/, '')) }));
  return (path) => rules.findLast(({ pattern }) => pattern.test(`${path}/`))?.ignores ?? false;
}

const wildcards: Record<string, string> = { '**/': '(.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' };

/** Docker's wildcards match a leading dot, which those of node:path do not. A class in brackets matches nothing here. */
function patternOf(glob: string): RegExp {
  const path = normalize(glob).replace(/^\/|\/$/g, '');
  return new RegExp(`^${path.replace(/\*\*\/?|[^\w/]/g, (it) => wildcards[it] ?? `\\${it}`)}/`);
}

function listed(label: string, paths: string[]): string[] {
  const more = paths.length > mostNamed ? ` and ${paths.length - mostNamed} more` : '';
  return paths.length > 0 ? [`${label}: ${paths.toSorted().slice(0, mostNamed).join(', ')}${more}.`] : [];
}
