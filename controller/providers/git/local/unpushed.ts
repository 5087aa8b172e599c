/** What a commit adds to the history that has been pushed. It is worked out in a mirror, where git has checked each object. */
import { Refusal } from '../../../contract/refusal.ts';
import { inTurn } from '../../turns.ts';
import { GitFailure } from '../git.ts';
import type { Mirror } from '../mirror.ts';
import { type WorkingFolder, wantedRef } from './working-folder.ts';

export interface Unpushed {
  /** The pushed commit that the diff is against. */
  base: string;
  /** Newest first, each as a short id and a subject. */
  commits: string[];
  diff: string;
  /** The changed files whose lines are not in `diff`, each with how it changed. */
  leftOut: string[];
}

export const diffCharacters = 20_000;
const diffedFiles = 60;

const orNothing = (error: unknown): '' => {
  if (error instanceof GitFailure) return '';
  throw error;
};

/** Copies the commit into the mirror. Gives nothing if it has been pushed. */
export function takeCommit(mirror: Mirror, { top, commit, standIn }: WorkingFolder): Promise<Unpushed | undefined> {
  const kept = `refs/commits/${commit}`;
  return inTurn(mirror.gitDir, async () => {
    await mirror.fetchEverything();
    // From a shallow clone of another history, this ends well and makes no ref.
    await mirror.git(['fetch', '-q', '--no-tags', '--no-recurse-submodules', '--', standIn, `${wantedRef}:${kept}`]);
    const found = (await hasCommit(mirror, commit)) ? await compare(mirror, commit) : 'unrelated';
    if (found !== 'unrelated') return found;
    await mirror.git(['update-ref', '-d', kept]);
    throw new Refusal(
      409,
      `Commit ${commit.slice(0, 7)} of ${top} shares no history with this application’s repository. Check the folder, and the application.`,
    );
  });
}

/** For a commit that was taken earlier. Gives nothing if it has been pushed since, or the mirror no longer has it. */
export function reviewAgain(mirror: Mirror, commit: string): Promise<Unpushed | undefined> {
  return inTurn(mirror.gitDir, async () => {
    if (!(await hasCommit(mirror, commit))) return undefined;
    await mirror.fetchEverything();
    const found = await compare(mirror, commit);
    return found === 'unrelated' ? undefined : found;
  });
}

export const isAncestor = (mirror: Mirror, ancestor: string, commit: string): Promise<boolean> =>
  mirror.git(['merge-base', '--is-ancestor', ancestor, commit]).then(
    () => true,
    (error) => Boolean(orNothing(error)),
  );

const hasCommit = async ({ git }: Mirror, commit: string) =>
  Boolean(await git(['rev-parse', '--verify', `refs/commits/${commit}`]).catch(orNothing));

async function compare(mirror: Mirror, commit: string): Promise<Unpushed | 'unrelated' | undefined> {
  const log = ['log', '--boundary', '--format=%m%H %s', commit, '--not', '--glob=refs/remote/*'];
  const lines = (await mirror.git(log)).split('\n').filter(Boolean);
  if (lines.length === 0) return undefined;
  const pushed = lines.filter((line) => line.startsWith('-')).map((line) => line.slice(1, 41));
  if (pushed.length === 0) return 'unrelated';
  const base = (await mirror.git(['merge-base', commit, ...pushed])).trim();
  const commits = lines.filter((line) => !line.startsWith('-')).map((line) => line.slice(1, 8) + line.slice(41));
  return { base, commits, ...(await boundedDiff(mirror, base, commit)) };
}

/** A file is shown whole or not at all, and the smallest changes come first, so that a lock file hides none. */
async function boundedDiff({ git }: Mirror, base: string, commit: string): Promise<Pick<Unpushed, 'diff' | 'leftOut'>> {
  const diff = [
    '-c',
    'core.bigFileThreshold=2m',
    '-c',
    'core.quotePath=false',
    '--literal-pathspecs',
    'diff',
    '--no-renames',
  ];
  const listed = await git([...diff, '--numstat', '-z', base, commit]);
  const files = [...listed.matchAll(/([\d-]+)\t([\d-]+)\t([^\0]+)\0/g)]
    .map(([, added, removed, path = '']) =>
      added === '-'
        ? { path, lines: diffCharacters, change: 'binary or very large' }
        : { path, lines: Number(added) + Number(removed), change: `+${added} -${removed}` },
    )
    .toSorted((a, b) => a.lines - b.lines);

  let shown = '';
  const leftOut: string[] = [];
  for (const [index, { path, lines, change }] of files.entries()) {
    const room = diffCharacters - shown.length;
    const patch = index < diffedFiles && lines < room ? await git([...diff, base, commit, '--', path]) : '';
    if (patch && patch.length <= room) shown += patch;
    else leftOut.push(`${path} (${change})`);
  }
  return { diff: shown, leftOut };
}
