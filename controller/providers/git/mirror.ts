import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { programSaid } from '../../contract/program-text.ts';
import { Refusal } from '../../contract/refusal.ts';
import { inTurn } from '../turns.ts';
import type { RepositoryAddress } from './address.ts';
import { GitFailure, runGit } from './git.ts';
import { type Access, explainRemote, runAgainst } from './remote.ts';

/** Hallvi's own bare copy of a repository. Nobody else writes to it, so its configuration can be trusted. */
export interface Mirror {
  gitDir: string;
  /** Runs a git command in it, with none of the owner's settings. */
  git(args: string[]): Promise<string>;
  /** The whole history of every branch and tag, under `refs/remote/`. Take the turn of `gitDir` first. */
  fetchEverything(): Promise<void>;
  /** The full id of a commit given in full or by its start, fetched if need be. Null if the repository has none. */
  fetchCommit(id: string): Promise<string | null>;
  subject(commit: string): Promise<string>;
  /** Writes a commit's files into `folder`, and lists the submodules that are still to be written. */
  checkOut(commit: string, folder: string): Promise<Submodule[]>;
}

export interface Submodule {
  path: string;
  url: string;
  commit: string;
}

/** Commits that were not pushed get a mirror of their own. In the usual one, git would take them for the repository's. */
export function openMirror(parent: string, address: RepositoryAddress, access: Access, forUnpushed = false): Mirror {
  const name = createHash('sha256').update(address.url).digest('hex').slice(0, 16);
  const gitDir = join(parent, `${name}${forUnpushed ? '-unpushed' : ''}.git`);

  /** Without the owner's configuration, whose line-ending rules and filters would change the files. */
  const git = (args: string[], more?: NodeJS.ProcessEnv) =>
    runGit(['--git-dir', gitDir, ...args], {
      env: { PATH: access.env.PATH, GIT_CONFIG_NOSYSTEM: '1', ...more },
      signal: access.signal,
    });
  const fetch = (options: string[], refs: string[]) =>
    runAgainst(
      address,
      [
        '--git-dir',
        gitDir,
        'fetch',
        '-q',
        '--no-tags',
        '--no-recurse-submodules',
        ...options,
        '--',
        address.url,
        ...refs,
      ],
      access,
    );

  async function find(id: string): Promise<string | null> {
    try {
      return (await git(['rev-parse', '--verify', `${id}^{commit}`])).trim();
    } catch (error) {
      if (!(error instanceof GitFailure)) throw error;
      if (/is ambiguous/.test(error.message))
        throw new Refusal(400, `Several commits start with ${id}. Give more of the commit's id.`);
      return null;
    }
  }

  async function prepare(): Promise<void> {
    await mkdir(parent, { recursive: true });
    await rm(join(gitDir, 'shallow.lock'), { force: true });
    await git(['init', '-q', '--bare', '--template=']);
  }

  async function fetchEverything(): Promise<void> {
    await prepare();
    const whole = existsSync(join(gitDir, 'shallow')) ? ['--unshallow'] : [];
    await fetch([...whole, '--prune'], ['+refs/heads/*:refs/remote/heads/*', '+refs/tags/*:refs/remote/tags/*']);
  }

  async function fetchCommit(id: string): Promise<string | null> {
    // A commit is whole once a ref names it. Without one it may be what a fetch that was cut short left behind.
    const kept = `refs/commits/${id}`;
    const isFull = id.length === 40;
    const held = isFull && existsSync(gitDir) && (await find(kept));
    if (held) return held;

    await prepare();
    if (isFull && (await fetch(['--depth=1'], [`${id}:${kept}`]).then(() => true, isNotSent))) return find(kept);

    // Some servers send only whole branches, and none finds a commit by its start.
    await fetchEverything();
    const commit = await find(id);
    if (commit) await git(['update-ref', `refs/commits/${commit}`, commit]);
    return commit;
  }

  /** Returns the settings under which git writes files kept in Git LFS, whose pointers alone would break a release. */
  async function fetchLargeFiles(commit: string): Promise<string[]> {
    const holds = (pattern: string, ...paths: string[]) =>
      git(['grep', '-qI', pattern, commit, '--', ...paths]).then(
        () => true,
        () => false,
      );
    if (!(await holds('^[^#]*filter=lfs', ':(glob)**/.gitattributes'))) return [];
    if (!(await holds('^version https://git-lfs.github.com/spec/'))) return [];
    const url = address.kind === 'folder' ? pathToFileURL(address.url).href : address.url;
    await runAgainst(address, ['--git-dir', gitDir, 'lfs', 'fetch', url, commit], access).catch((error) => {
      throw explainRemote(address, access, error);
    });
    return ['-c', 'filter.lfs.process=git-lfs filter-process', '-c', 'filter.lfs.required=true'];
  }

  async function submodules(commit: string): Promise<Submodule[]> {
    const listing = await git(['config', '--blob', `${commit}:.gitmodules`, '-z', '--list']);
    const settings = new Map(listing.split('\0').map((entry) => entry.split('\n') as [string, string]));
    const found: Submodule[] = [];
    for (const [key, path] of settings) {
      const section = /^(submodule\..+)\.path$/.exec(key)?.[1];
      const url = settings.get(`${section}.url`);
      if (!section || !url || settings.get(`${section}.update`) === 'none') continue;
      const entry = await git(['--literal-pathspecs', 'ls-tree', '-z', commit, '--', path]);
      const [, pinned, at] = /^160000 commit (\w+)\t(.+)\0$/.exec(entry) ?? [];
      if (pinned && at) found.push({ path: at, url, commit: pinned });
    }
    return found;
  }

  return {
    gitDir,
    git,
    fetchEverything: () =>
      fetchEverything().catch((error) => {
        throw explainRemote(address, access, error);
      }),
    // git would refuse two fetches at once.
    fetchCommit: (id) =>
      inTurn(gitDir, () => fetchCommit(id)).catch((error) => {
        throw explainRemote(address, access, error);
      }),
    subject: async (commit) => (await git(['log', '-1', '--format=%s', commit])).trim(),
    async checkOut(commit, folder) {
      const index = join(gitDir, `index-${randomUUID()}`);
      try {
        const filter = await fetchLargeFiles(commit);
        await git([...filter, '--work-tree', folder, 'read-tree', '--reset', '-u', commit], { GIT_INDEX_FILE: index });
        return existsSync(join(folder, '.gitmodules')) ? await submodules(commit) : [];
      } catch (error) {
        if (!(error instanceof GitFailure)) throw error;
        throw new Refusal(
          409,
          `git cannot write out commit ${commit.slice(0, 7)}. ${programSaid('git', error.message)}`,
        );
      } finally {
        await rm(index, { force: true });
      }
    },
  };
}

/** False when the server answered but would not send one commit alone. Any other failure is thrown again. */
function isNotSent(error: unknown): false {
  if (error instanceof GitFailure && /not our ref|unadvertised|shallow|remote ref/.test(error.message)) return false;
  throw error;
}
