/** How files in Pi's checkout differ from the commit that it was made from. */
import { execFile } from 'node:child_process';
import { lstat, readFile, realpath } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { Refusal } from '../../../contract/refusal.ts';
import { locate, readText } from './files.ts';

export interface FileChange {
  path: string;
  /** Null when the file was deleted. */
  content: string | null;
  executable: boolean;
  diff: string;
}

/** `original` holds the commit's files. Those of `paths` that are unchanged are left out. */
export async function readChanges(original: string, checkout: string, paths: string[]): Promise<FileChange[]> {
  const modules = await readFile(join(original, '.gitmodules'), 'utf8').catch(() => '');
  const submodules = [...modules.matchAll(/^\s*path\s*=\s*"?(.+?)"?\s*$/gm)].map(([, path]) => `${path}/`);
  const changes: FileChange[] = [];
  for (const path of [...new Set(paths.map((each) => relative(checkout, resolve(checkout, each))))].sort()) {
    if (submodules.some((folder) => path.startsWith(folder)) || /(?:^|\/)\.git(?:\/|$)/i.test(path))
      throw new Refusal(400, `${path} is not one of this repository's own files. Leave it out.`);
    const [before, after] = await Promise.all([versionOf(await realpath(original), path), versionOf(checkout, path)]);
    if (!before && !after) throw new Refusal(400, `${path} does not exist in the repository checkout.`);
    if (before?.content === after?.content && before?.executable === after?.executable) continue;

    const executable = after?.executable ?? false;
    const modeLine =
      after && executable !== Boolean(before?.executable)
        ? `${path} is ${executable ? 'made' : 'no longer'} executable\n`
        : '';
    const labels = [before ? `a/${path}` : '/dev/null', after ? `b/${path}` : '/dev/null'];
    const lines = await unifiedDiff(before ? join(original, path) : '/dev/null', after?.content ?? '', labels);
    const diff = modeLine + (lines || `--- ${labels[0]}\n+++ ${labels[1]}\n`);
    changes.push({ path, content: after?.content ?? null, executable, diff });
  }
  return changes;
}

async function versionOf(root: string, path: string): Promise<{ content: string; executable: boolean } | undefined> {
  if ((await locate(root, path)) !== join(root, path))
    throw new Refusal(400, `${path} is a link, or lies behind one. Name the file itself.`);
  const stats = await lstat(join(root, path)).catch(() => undefined);
  return stats && { content: await readText(root, path), executable: (stats.mode & 0o100) !== 0 };
}

/** The new text goes in on stdin, so the diff is of the very text that was read. */
function unifiedDiff(file: string, text: string, labels: string[]): Promise<string> {
  const args = ['-u', '-a', ...labels.flatMap((label) => ['-L', label]), file, '-'];
  return new Promise((done, reject) => {
    execFile('diff', args, { env: { PATH: '/usr/bin:/bin' }, maxBuffer: 2 ** 25 }, (error, stdout) =>
      error && error.code !== 1 ? reject(error) : done(stdout),
    )
      .stdin?.on('error', () => {})
      .end(text);
  });
}
