/** What a project has besides its pages: programs that a static site does not run, and files that it must not publish. */

import { basename, dirname, extname, join } from 'node:path/posix';
import { clipped } from '../../../../contract/text.ts';
import { isInside, outermost } from '../../paths.ts';
import { word } from './instructions.ts';
import { otherLanguages, type Project } from './project.ts';

const programFile =
  /^(pyproject\.toml|requirements\.txt|Pipfile|Dockerfile|Procfile|(app|main|server|manage|[aw]sgi)\.(py|rb))$/;
const nodeEntry = /(^|\/)(server|index|app|main|(api|functions|server|backend)\/[^/]+)\.[cm]?[jt]s$/;
const nodeServer =
  /\b(app|server|fastify)\.listen\(|\bcreateServer\(|\b(Bun|Deno)\.serve\(|\bexpress\(\)|\bexports\.handler\b|function handler\(req/;
const serverPackage = /"(express|fastify|koa|hono|@hapi\/hapi|@nestjs\/core)"\s*:/;
const serverSource = /\.(py|pyc|rb|go|rs|java|cs|exs?)$/;
const privateFile =
  /\.(sqlite3?|db|sql|dump|env|pem|key|p12|pfx)(-wal|-shm|-journal|\.gz|\.bak)?$|(^|\/)id_(rsa|ecdsa|ed25519)$/i;
const serverFolder = /^(.*?\b(?:backend|server))\//;
const mostRead = 300;

export interface NotPages {
  /** The files or folders that look like a server or another program. */
  programs: string[];
  /** Those of `folder` that must not be published. */
  withheld: string[];
}

/** `folder` is the one that is published as it is committed, if any is. All paths start at the project. */
export async function findNotPages(project: Project, folder?: string): Promise<NotPages> {
  const files = await project.find('**/*');
  const all = new Set(files);
  const signs = await programSigns(project, files);
  const published = folder === undefined ? [] : files.filter((file) => isInside(file, folder));
  const privateFiles = published.filter((file) => privateFile.test(file));
  const pages = published.filter((file) => file.endsWith('.html') && !serverFolder.test(file));
  const links = signs.length + privateFiles.length > 0 ? await linksOf(project, pages, folder ?? '.') : [];
  const holdsPages = (place: string) =>
    place === '.' ||
    all.has(`${place}/index.html`) ||
    (!serverFolder.test(`${place}/`) && links.some((link) => isInside(link, place)));
  const placeOf = (sign: string) => serverFolder.exec(sign)?.[1] ?? dirname(sign);
  const programs = outermost(signs.map((sign) => (holdsPages(placeOf(sign)) ? sign : placeOf(sign))));
  if (folder === undefined) return { programs, withheld: [] };

  const amongPages = [...new Set(signs.map(placeOf))].filter(holdsPages);
  const sources = published.filter(
    (file) => serverSource.test(file) && amongPages.some((place) => isInside(file, place)),
  );
  const inside = programs.filter((path) => isInside(path, folder));
  const loose = [...new Set([...sources, ...privateFiles])].filter(
    (file) => !inside.some((path) => isInside(file, path)),
  );
  // A file that a page links to is meant to be downloaded.
  const linked = new Set(links);
  return { programs, withheld: [...inside, ...loose].filter((path) => !linked.has(path)) };
}

/** These are only hints, so a file that is too large or leads out of the commit is passed over. */
const readHint = ({ read }: Project, file: string) => read(file).catch(() => '');

async function programSigns(project: Project, files: string[]): Promise<string[]> {
  const signs = files.filter((file) => programFile.test(basename(file)) || otherLanguages.test(basename(file)));
  for (const file of files.filter((each) => nodeEntry.test(each) || each.endsWith('/package.json')).slice(0, mostRead))
    if ((nodeEntry.test(file) ? nodeServer : serverPackage).test(await readHint(project, file))) signs.push(file);
  return signs;
}

/** The paths that the pages of the site in `top` link to or load. */
async function linksOf(project: Project, pages: string[], top: string): Promise<string[]> {
  const links = new Set<string>();
  for (const page of pages.toSorted((a, b) => a.length - b.length).slice(0, mostRead))
    for (const [, link = ''] of (await readHint(project, page)).matchAll(/\b(?:href|src)=["']?([^"'\s?#>]+)/g))
      if (extname(link)) links.add(join(link.startsWith('/') ? top : dirname(page), link));
  return [...links];
}

/** The instruction that deletes them, if there are any. */
export const removal = (paths: string[]): string[] =>
  paths.length > 0 ? [`RUN ${['rm -rf --', ...paths.map(word)].join(' \\\n    ')}`] : [];

export function notPagesNotes({ programs, withheld }: NotPages): string[] {
  const list = (paths: string[]) => clipped(paths.join(', '), 300);
  return [
    programs.length > 0 &&
      `Only the pages are served. What looks like a server or another program is not run: ${list(programs)}. If that is the application, set its folder or its start command in the recipe.`,
    withheld.length > 0 &&
      `Left out of the site, because it may be a server's source or private data: ${list(withheld)}. To publish it, commit a Dockerfile.`,
  ].filter((note) => note !== false);
}
