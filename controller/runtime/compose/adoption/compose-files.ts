/** The Compose files that a project was started with, and the values that filled them in. */

import { basename, dirname, join, relative, resolve } from 'node:path/posix';
import { Refusal } from '../../../contract/refusal.ts';
import { decodeSaved } from '../../../contract/text.ts';
import { variableName } from '../../../contract/variables.ts';
import { readCommitBytes, readCommitFile } from '../recipe/commit-files.ts';
import type { KeptFile } from '../recipe/kept-files.ts';
import { parseDocuments } from '../recipe/reader/documents.ts';
import { asList, asMapping, asText, isMapping } from '../recipe/reader/values.ts';
import { type Variables, withEnvFile } from '../recipe/reader/variables.ts';
import type { Project, Server } from './projects.ts';
import { readServerFiles } from './server-files.ts';

export interface ComposeFiles {
  /** Those to merge, in order. */
  main: string[];
  /** The server's own, which the commit lacks. With no repository, that is all of them. */
  copied: KeptFile[];
  /** Those whose text differs between the commit and the server. */
  differing: string[];
  /** The text of all of them, joined. */
  text: string;
}

/** A recipe keeps ten files, and one is the adoption's own. */
const mostCopied = 9;

const inside = (root: string, path: string) => (/^\.\.(\/|$)/.test(relative(root, path)) ? '' : relative(root, path));

/** `root` is the folder on the server that stands for the top of `checkout`. It follows `include` and `extends`. */
export async function readComposeFiles(
  server: Server,
  paths: string[],
  root: string,
  checkout: string,
): Promise<ComposeFiles> {
  const nameOf = (path: string) => inside(root, path) || `outside-${paths.indexOf(path) + 1}-${basename(path)}`;
  const found: ComposeFiles = { main: paths.map(nameOf), copied: [], differing: [], text: '' };
  const wanted = new Set(paths);
  for (const onServer of wanted) {
    const path = nameOf(onServer);
    const [running] = await readServerFiles(server, [onServer]);
    const bytes = await readCommitBytes(checkout, path);
    const content = bytes ? decodeSaved(bytes) : running;
    if (content === undefined)
      throw new Refusal(
        409,
        `The project was started from ${onServer}, which is not on the server. Put the file there, or give this application a repository that has ${path}.`,
      );
    if (!bytes) found.copied.push({ path, content });
    else if (running !== undefined && running !== content) found.differing.push(path);
    if (found.copied.length > mostCopied)
      throw new Refusal(409, `The project has more than ${mostCopied} Compose files. Commit them to a repository.`);
    found.text += `${content}\n`;
    for (const named of filesNamedIn({ path, content }).map((each) => resolve(dirname(onServer), each)))
      if (inside(root, named)) wanted.add(named);
  }
  return found;
}

function filesNamedIn({ path, content }: KeptFile): string[] {
  return parseDocuments(path, Buffer.from(content))
    .flatMap(({ content: { include, services } }) => [
      ...asList(include).flatMap((entry) => (isMapping(entry) ? asList(entry.path) : entry)),
      ...Object.values(asMapping(services)).map((service) => asMapping(asMapping(service).extends).file),
    ])
    .map(asText)
    .filter((named) => named && !/\$|:\/\/|^(~|git@)/.test(named));
}

/** The project's .env, as Compose reads it. One that is committed as it is stays the repository's to change. */
export async function readProjectValues(
  server: Server,
  { folder, envFiles, home }: Project,
  { checkout, main }: { checkout: string; main: string[] },
): Promise<Map<string, string>> {
  const paths = (envFiles.length > 0 ? envFiles : ['.env']).map((path) => resolve(folder, path));
  const texts = await readServerFiles(server, paths);
  const committed = await readCommitFile(checkout, join(dirname(main[0] ?? '.'), '.env'));
  if (texts.length === 1 && texts[0] === committed) return new Map();

  const fixed = new Map(Object.entries({ HOME: home, PWD: folder }));
  let earlier: Variables = new Map();
  for (const [index, path] of paths.entries()) earlier = withEnvFile(path, texts[index] ?? '', { earlier, fixed }, []);
  const isOwn = (name: string) => !fixed.has(name) && !name.startsWith('COMPOSE_');
  return new Map([...earlier].filter(([name]) => isOwn(name) && variableName.safeParse(name).success));
}
