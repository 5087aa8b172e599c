/**
 * Reads a checkout that someone else controls, such as a coding agent's. Its configuration could name programs, so git
 * is only asked there what names mean. All else happens in a stand-in, which borrows its objects and has no settings.
 */
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { programSaid } from '../../../contract/program-text.ts';
import { Refusal } from '../../../contract/refusal.ts';
import { GitFailure, runGit } from '../git.ts';
import type { Access } from '../remote.ts';

export interface WorkingFolder {
  top: string;
  commit: string;
  /** Null if the ref names no branch. */
  branch: string | null;
  /** A repository to fetch the commit from, as `wantedRef`. */
  standIn: string;
  /** The paths whose changes are not in the commit. Empty unless that is the one checked out, and null if git cannot tell. */
  uncommitted(): Promise<string[] | null>;
}

export const wantedRef = 'refs/heads/wanted';

/** The stand-in is made in `scratch`, and lasts until `read` has ended. */
export async function readWorkingFolder<Result>(
  { folder, ref, scratch }: { folder: string; ref: string; scratch: string },
  { env: { PATH, HOME }, signal }: Access,
  read: (found: WorkingFolder) => Promise<Result>,
): Promise<Result> {
  if (!isAbsolute(folder)) throw new Refusal(400, `Give the checkout’s full path, which "${folder}" is not.`);
  if (!existsSync(folder)) throw new Refusal(404, `There is no folder at ${folder} on the computer that runs Hallvi.`);
  // In a partial clone git would fetch what is missing, by whatever command the checkout names.
  const env = { PATH, HOME, GIT_ALLOW_PROTOCOL: 'none', GIT_NO_LAZY_FETCH: '1' };
  const ask = async (problem: string, ...args: string[]) => {
    const printed = await runGit(['-C', folder, 'rev-parse', ...args], { env, signal }).catch((error) => {
      throw error instanceof GitFailure ? new Refusal(404, `${problem} ${programSaid('git', error.message)}`) : error;
    });
    return printed.trimEnd().split('\n');
  };
  const [top = '', common = '', own = ''] = await ask(
    `${folder} is not a git checkout.`,
    ...['--path-format=absolute', '--show-toplevel', '--git-common-dir', '--git-dir'],
  );
  const lacks = `${top} has no branch, tag or commit "${ref}".`;
  const [commit = ''] = await ask(lacks, '--verify', '--end-of-options', `${ref}^{commit}`);
  if (!/^[\da-f]{40}$/.test(commit)) throw new Refusal(404, lacks);
  const [name = ''] = await ask(lacks, '--verify', '--symbolic-full-name', '--end-of-options', ref);
  const [head] = await ask(lacks, '--verify', 'HEAD').catch(() => []);

  await mkdir(scratch, { recursive: true });
  const standIn = await mkdtemp(join(scratch, 'checkout-'));
  const git = (...args: string[]) =>
    runGit(['--git-dir', standIn, ...args], {
      env: { ...env, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: '/dev/null' },
      signal,
    });
  const borrow = async (from: string, file: string) => {
    if (existsSync(join(from, file))) await cp(join(from, file), join(standIn, file), { preserveTimestamps: true });
  };

  async function uncommitted(): Promise<string[] | null> {
    if (head !== commit) return [];
    await Promise.all([borrow(own, 'index'), borrow(common, 'info/exclude')]);
    await git('symbolic-ref', 'HEAD', wantedRef);
    return git('--work-tree', top, 'status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=all').then(
      (listed) => listed.split('\0').flatMap((entry) => entry.slice(3) || []),
      (error) => (error instanceof GitFailure ? null : Promise.reject(error)),
    );
  }

  try {
    await git('init', '-q', '--bare', '--template=');
    await writeFile(join(standIn, 'objects/info/alternates'), `${join(common, 'objects')}\n`);
    await borrow(common, 'shallow');
    await git('update-ref', wantedRef, commit);
    return await read({ top, commit, branch: /^refs\/heads\/(.+)/.exec(name)?.[1] ?? null, standIn, uncommitted });
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    throw new Refusal(
      409,
      `git cannot read commit ${commit.slice(0, 7)} from ${top}. ${programSaid('git', error.message)}`,
    );
  } finally {
    await rm(standIn, { recursive: true, force: true });
  }
}
