/** Reading and writing inside one folder. No path and no link leads out of it. */
import { execFile } from 'node:child_process';
import { constants } from 'node:fs';
import { type FileHandle, lstat, mkdir, open, readdir, realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { limits } from '../../../contract/limits.ts';
import { Refusal } from '../../../contract/refusal.ts';

/** Listed by name but not entered, unless they are what was asked for. */
const bulkyFolders = ['.git', 'node_modules'];

/** Where `path` really is, with every link followed. It need not exist yet. `root` must be a real path. */
export async function locate(root: string, path: string): Promise<string> {
  const outside = new Refusal(
    400,
    `${path} is outside the repository checkout. Give a path from the repository's root.`,
  );
  const inside = (place: string) => place === root || place.startsWith(`${root}/`);
  const missing: string[] = [];
  let place = resolve(root, path);
  if (!inside(place)) throw outside;
  for (; !(await lstat(place).catch(() => null)); place = dirname(place)) missing.unshift(basename(place));
  // A link to nothing is refused in the same words, so that it cannot tell what exists outside.
  const real = await realpath(place).catch(() => null);
  if (!real || !inside(real)) throw outside;
  return join(real, ...missing);
}

export async function readText(root: string, path: string): Promise<string> {
  const bytes = await withFile(await locate(root, path), path, constants.O_RDONLY, async (file) => {
    if ((await file.stat()).size <= limits.repositoryFileBytes) return file.readFile();
    throw new Refusal(400, `${path} is too large to read whole. Use repository_search or repository_bash.`);
  });
  const text = bytes.toString();
  if (bytes.includes(0) || !bytes.equals(Buffer.from(text)))
    throw new Refusal(400, `${path} is not UTF-8 text. Use repository_bash to look at it.`);
  return text;
}

export async function writeText(root: string, path: string, text: string): Promise<void> {
  const place = await locate(root, path);
  await mkdir(dirname(place), { recursive: true }).catch(explain(path));
  await withFile(place, path, constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC, (file) =>
    file.writeFile(text),
  );
}

/** Paths from the root. When there are too many, the deepest are left out. A folder ends in `/`, a link in `@`. */
export async function listFiles(
  root: string,
  path: string,
  depth: number,
): Promise<{ paths: string[]; more: boolean }> {
  const paths: string[] = [];
  const waiting = [{ folder: await locate(root, path), level: 1 }];
  for (const { folder, level } of waiting) {
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(explain(path))) {
      if (paths.length === limits.repositoryListing) return { paths: paths.sort(), more: true };
      const place = join(folder, entry.name);
      paths.push(relative(root, place) + (entry.isDirectory() ? '/' : entry.isSymbolicLink() ? '@' : ''));
      if (entry.isDirectory() && level < depth && !bulkyFolders.includes(entry.name))
        waiting.push({ folder: place, level: level + 1 });
    }
  }
  return { paths: paths.sort(), more: false };
}

/** Lines as `path:number:text`. grep does the matching, so a slow pattern cannot hold up Hallvi. It follows no link. */
export async function searchFiles(
  root: string,
  { path, pattern, ignoreCase }: { path: string; pattern: string; ignoreCase: boolean },
  signal: AbortSignal,
): Promise<string[]> {
  const place = await locate(root, path);
  await lstat(place).catch(explain(path));
  const skipped = bulkyFolders.filter((name) => name !== basename(place)).map((name) => `--exclude-dir=${name}`);
  // grep has no \d, which is what most people write for a digit.
  const posixPattern = pattern.replace(/\\./g, (mark) => (mark === '\\d' ? '[0-9]' : mark));
  const args = [ignoreCase ? '-rnHIEi' : '-rnHIE', '-D', 'skip', ...skipped, '-e', posixPattern];
  const options = { cwd: root, env: { PATH: '/usr/bin:/bin', LANG: 'C.UTF-8' }, signal, timeout: 30_000 };
  return new Promise((found, reject) => {
    execFile('grep', [...args, '--', relative(root, place) || '.'], options, (error, stdout, stderr) => {
      if (signal.aborted) return reject(signal.reason);
      if (error && error.code !== 1 && !stdout)
        return reject(new Refusal(400, `The search failed. ${stderr.trim() || 'It took too long: narrow it.'}`));
      found(stdout.match(/^.+$/gm)?.map((line) => line.replace(/^\.\//, '')) ?? []);
    });
  });
}

async function withFile<Result>(
  place: string,
  path: string,
  flags: number,
  use: (file: FileHandle) => Promise<Result>,
): Promise<Result> {
  // Without O_NONBLOCK, opening a FIFO would wait for ever.
  const file = await open(place, flags | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(explain(path));
  try {
    if (!(await file.stat()).isFile()) throw new Refusal(400, `${path} is not a file. repository_list shows a folder.`);
    return await use(file);
  } finally {
    await file.close();
  }
}

const causes: Record<string, string> = {
  ENOENT: 'does not exist in the repository checkout',
  EISDIR: 'is a folder',
  ENOTDIR: 'names a file where a folder is needed',
  EEXIST: 'names a file where a folder is needed',
};

function explain(path: string): (error: NodeJS.ErrnoException) => never {
  return ({ code = '' }) => {
    throw new Refusal(400, `${path} ${causes[code] ?? `cannot be opened (${code})`}.`);
  };
}
