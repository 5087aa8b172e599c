import { createHash } from 'node:crypto';
import type { Dirent } from 'node:fs';
import { lstat, mkdir, readdir, readFile, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../../../contract/refusal.ts';
import type { Application } from '../../../store/applications.ts';
import { inTurn } from '../../turns.ts';
import { removeFolder } from '../remove-folder.ts';
import type { Sources } from '../sources.ts';
import { findSandbox, type Sandbox } from './sandbox.ts';

/** Pi's checkout of a repository: one commit's files with no `.git`. Hallvi never runs git in it, nor releases from it. */
export interface Checkout {
  folder: string;
  commit: string;
  /** The shell's HOME and TMPDIR. */
  scratch: string;
  /** Which commit it holds, and whether that is still the newest, in a sentence for Pi. */
  description: string;
}

export interface Checkouts {
  /** The first use in an operation brings the checkout to the head of the branch, unless that would lose changes. */
  open(application: Application, operationSeq: number, signal: AbortSignal): Promise<Checkout>;
  /** Replaces the checkout with `commit`, dropping its changes. */
  reset(application: Application, commit: string, operationSeq: number, signal: AbortSignal): Promise<Checkout>;
  sandbox(): Promise<Sandbox>;
  remove(applicationId: string): Promise<void>;
}

interface Note {
  repositoryUrl: string | null;
  commit: string;
  /** Of the files as they were written out. */
  fingerprint: string;
  operationSeq: number;
  warning: string;
}

export function createCheckouts(stateDir: string, sources: Sources, env: NodeJS.ProcessEnv): Checkouts {
  async function placeOf({ id }: Application) {
    const root = join(await realpath(stateDir), 'copies', id);
    return { folder: join(root, 'files'), scratch: join(root, 'scratch'), noteFile: join(root, 'note.json') };
  }

  async function keep(application: Application, note: Note): Promise<Checkout> {
    const { noteFile, ...checkout } = await placeOf(application);
    await writeFile(`${noteFile}.new`, JSON.stringify(note));
    await rename(`${noteFile}.new`, noteFile);
    return {
      ...checkout,
      commit: note.commit,
      description: `The checkout is of commit ${note.commit.slice(0, 7)}.${note.warning}`,
    };
  }

  async function replace(application: Application, commit: string, operationSeq: number, signal: AbortSignal) {
    const { folder, scratch, noteFile } = await placeOf(application);
    const exported = await sources.export(application, commit, signal);
    try {
      await mkdir(scratch, { recursive: true });
      await rm(noteFile, { force: true });
      await removeFolder(folder);
      await rename(exported.folder, folder);
    } finally {
      await exported.dispose();
    }
    const { repositoryUrl } = application;
    const fingerprint = await fingerprintOf(folder);
    return keep(application, { repositoryUrl, commit, fingerprint, operationSeq, warning: '' });
  }

  async function open(application: Application, operationSeq: number, signal: AbortSignal): Promise<Checkout> {
    const { folder, noteFile } = await placeOf(application);
    const newest = async () => (await sources.head(application, signal)).commit;
    const note: Note | null = await readFile(noteFile, 'utf8')
      .then(JSON.parse)
      .catch(() => null);
    if (note?.repositoryUrl !== application.repositoryUrl)
      return replace(application, await newest(), operationSeq, signal);
    if (note.operationSeq >= operationSeq) return keep(application, note);

    let warning = '';
    try {
      const commit = await newest();
      if (commit !== note.commit) {
        if ((await fingerprintOf(folder)) === note.fingerprint)
          return await replace(application, commit, operationSeq, signal);
        warning = ` It has changes, so it was not brought to the newest commit, ${commit.slice(0, 7)}. repository_reset does that.`;
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      warning = ` It may be out of date. ${error.message}`;
    }
    return keep(application, { ...note, operationSeq, warning });
  }

  return {
    open: (application, ...rest) => inTurn(application.id, () => open(application, ...rest)),
    reset: (application, ...rest) => inTurn(application.id, () => replace(application, ...rest)),
    remove: (id) => removeFolder(join(stateDir, 'copies', id)),
    sandbox: () => findSandbox(stateDir, env),
  };
}

/** Changes when any file is added, removed or written. */
async function fingerprintOf(folder: string): Promise<string> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  async function describe(entry: Dirent): Promise<string> {
    const stats = await lstat(join(folder, entry.name)).catch(() => undefined);
    return `${entry.name} ${stats?.size} ${stats?.mode} ${stats?.mtimeMs}`;
  }
  const lines: string[] = [];
  // A few at a time, since starting on every file of a large repository would hold up everything else.
  const files = entries.filter((entry) => !entry.isDirectory());
  while (files.length > 0) lines.push(...(await Promise.all(files.splice(0, 64).map(describe))));
  for (const { name } of entries.filter((entry) => entry.isDirectory()))
    lines.push(`${name} ${await fingerprintOf(join(folder, name))}`);
  return createHash('sha256').update(lines.sort().join('\n')).digest('hex');
}
