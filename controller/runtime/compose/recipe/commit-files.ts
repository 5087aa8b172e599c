/** Reading and adding files in an exported commit. Its links are not trusted, so none may lead out of it. */
import { createReadStream } from 'node:fs';
import { mkdir, readFile, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Refusal } from '../../../contract/refusal.ts';
import { decodeSaved, encodingOf } from '../../../contract/text.ts';

const longestFileBytes = 1_000_000;

async function refuseEscape(folder: string, path: string, existing: string): Promise<void> {
  if (`${await realpath(existing)}/`.startsWith(`${await realpath(folder)}/`)) return;
  throw new Refusal(400, `${path} leads out of the repository. Commit the file itself.`);
}

/** The text of a Dockerfile or an env file. Undefined when the commit has no such file. */
export async function readCommitFile(folder: string, path: string): Promise<string | undefined> {
  const bytes = await readCommitBytes(folder, path);
  if (bytes && encodingOf(bytes) !== 'utf-8')
    throw new Refusal(400, `${path} is saved as UTF-16, which Docker cannot read. Commit it as UTF-8.`);
  return bytes && decodeSaved(bytes);
}

export async function readCommitBytes(folder: string, path: string): Promise<Buffer | undefined> {
  const file = join(folder, path);
  const found = await stat(file).catch(() => undefined);
  if (!found?.isFile()) return undefined;
  await refuseEscape(folder, path, file);
  if (found.size > longestFileBytes) throw new Refusal(413, `${path} is over 1 MB, which is too large to read.`);
  return readFile(file);
}

/** The first lines of a file that may be long, such as a lock file. */
export async function readCommitStart(folder: string, path: string): Promise<string> {
  const file = join(folder, path);
  if (!(await stat(file).catch(() => undefined))?.isFile()) return '';
  await refuseEscape(folder, path, file);
  return text(createReadStream(file, { end: 2_000 }));
}

/** Where one of the commit's folders is on this computer. */
export async function commitFolder(folder: string, path: string): Promise<string> {
  const inside = join(folder, path);
  if (!(await stat(inside).catch(() => undefined))?.isDirectory())
    throw new Refusal(404, `The recipe names the folder ${path}, and this commit has no such folder.`);
  await refuseEscape(folder, path, inside);
  return inside;
}

export async function addFiles(folder: string, files: { path: string; content: string }[]): Promise<void> {
  for (const { path, content } of files) {
    const file = join(folder, path);
    let existing = dirname(file);
    while (!(await stat(existing).catch(() => undefined))) existing = dirname(existing);
    await refuseEscape(folder, path, existing);
    try {
      await mkdir(dirname(file), { recursive: true });
      await rm(file, { force: true });
      await writeFile(file, content, { mode: content.startsWith('#!') ? 0o755 : 0o644 });
    } catch {
      throw new Refusal(409, `${path} cannot be added, because the commit has a folder or a link in its way.`);
    }
  }
}
