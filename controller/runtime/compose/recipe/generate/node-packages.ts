/** A Node project's package.json, its package manager, and the workspace that it is part of. */
import { dirname, join, matchesGlob, relative } from 'node:path/posix';
import { z } from 'zod';
import { readCommitStart } from '../commit-files.ts';
import { parseYaml } from '../reader/documents.ts';
import { openProject, type Project, readSettings, withParents } from './project.ts';

const text = z.string().optional().catch(undefined);
const texts = z.record(z.string(), z.string().catch('')).catch({});
const patterns = z.array(z.string());
const workspaces = z.object({ packages: patterns.catch([]) }).catch({ packages: [] });

const packageFile = z.looseObject({
  name: text,
  main: text,
  packageManager: text,
  scripts: texts,
  engines: texts,
  volta: texts,
  dependencies: texts,
  devDependencies: texts,
  workspaces: z.union([patterns, workspaces.transform(({ packages }) => packages)]),
});

export type Package = z.output<typeof packageFile> & { project: Project; uses: Record<string, string> };

export async function readPackage(project: Project): Promise<Package> {
  const found = await readSettings(project, 'package.json', JSON.parse, packageFile);
  return { ...found, project, uses: { ...found.devDependencies, ...found.dependencies } };
}

const lockFiles = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'npm-shrinkwrap.json': 'npm',
  'package-lock.json': 'npm',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
} as const;
const locks = Object.keys(lockFiles) as (keyof typeof lockFiles)[];

export interface PackageManager {
  name: (typeof lockFiles)[keyof typeof lockFiles];
  lockFile: string | undefined;
  /** The npm package that provides it, unless the image does. */
  tool: string | undefined;
  install: string;
}

/** `packageManager` decides, then the lock file, and then what the scripts call. */
export async function managerOf({ project, packageManager = '', engines, scripts }: Package): Promise<PackageManager> {
  const [, named, pinned] = /^(npm|pnpm|yarn|bun)@(\d+\.\d+\.\d+(?:-[\w.]+)?)/.exec(packageManager) ?? [];
  const lockFile = locks.find((file) => project.names.includes(file) && (!named || lockFiles[file] === named));
  const inScripts = /(?:^|\s)(pnpm|yarn|bun) /.exec(`${scripts.start} ${scripts.build}`)?.[1];
  const name = (named ?? (lockFile && lockFiles[lockFile]) ?? inScripts ?? 'npm') as PackageManager['name'];
  const version = pinned ?? /^[\^~]?(\d+(?:\.\d+){0,2})(?:\.x)*$/.exec(engines[name] ?? '')?.[1];
  const lock = lockFile ? await readCommitStart(project.checkout, join(project.path, lockFile)) : '';
  const manager = (tool: string | undefined, install: string) => ({ name, lockFile, tool, install });
  const frozen = `${name} install${lockFile ? ' --frozen-lockfile' : ''}`;

  if (name === 'npm') return manager(version && `npm@${version}`, lockFile ? 'npm ci' : 'npm install');
  if (name === 'bun') return manager(`bun@${version ?? 1}`, frozen);
  if (name === 'pnpm') {
    const format = /^lockfileVersion: ['"]?(\d)/m.exec(lock)?.[1] ?? '';
    return manager(`pnpm@${version ?? { 5: 7, 6: 8 }[format] ?? 10}`, frozen);
  }
  const format = Number(/^__metadata:\s+version: (\d+)/m.exec(lock)?.[1] ?? 0);
  const yarn = version ?? (format === 0 ? '1' : format < 8 ? '3' : '4');
  if (/^1\b/.test(yarn)) return manager(`yarn@${yarn}`, frozen);
  // Yarn 2 was published in few versions, and runs the one that its project has committed.
  const published = /^2\b/.test(yarn) ? '2' : yarn;
  return manager(`@yarnpkg/cli-dist@${published}`, `yarn install${lockFile ? ' --immutable' : ''}`);
}

async function memberPatterns({ project, workspaces: inPackage }: Package): Promise<string[]> {
  const { packages } = await readSettings(
    project,
    'pnpm-workspace.yaml',
    (text) => parseYaml(text)[0]?.toJS() ?? null,
    workspaces,
  );
  return [...inPackage, ...packages].map((pattern) => pattern.replace(/^(!?)\.\//, '$1').replace(/\/$/, ''));
}

const isMember = (path: string, all: string[]) =>
  all.some((pattern) => !pattern.startsWith('!') && matchesGlob(path, pattern)) &&
  !all.some((pattern) => pattern.startsWith('!') && matchesGlob(path, pattern.slice(1)));

export const hasMembers = async (root: Package): Promise<boolean> => (await memberPatterns(root)).length > 0;

/** The package above this project whose workspace lists it. A project with its own lock file stands alone. */
export async function workspaceRoot(project: Project): Promise<Package | undefined> {
  if (!project.names.includes('package.json') || locks.some((file) => project.names.includes(file))) return undefined;
  for (const parent of (await withParents(project)).slice(1)) {
    const root = await readPackage(parent);
    if (isMember(relative(parent.path, project.path), await memberPatterns(root))) return root;
  }
  return undefined;
}

/** The workspace's packages that `member` uses, each after those that it uses in turn. */
export async function workspaceDependencies(root: Package, member: Package): Promise<Package[]> {
  const { checkout, path } = root.project;
  const all = await memberPatterns(root);
  const inside = all.filter((pattern) => !/^[!/]|\.\./.test(pattern)).map((pattern) => `${pattern}/package.json`);
  const byName = new Map<string | undefined, Package>();
  for (const file of await root.project.find(...inside)) {
    if (!isMember(dirname(file), all)) continue;
    const found = await readPackage(await openProject(checkout, join(path, dirname(file))));
    byName.set(found.name, found);
  }
  byName.delete(member.name);

  const usedBy = ({ uses }: Package): Package[] =>
    Object.keys(uses).flatMap((name) => {
      const used = byName.get(name);
      byName.delete(name);
      return used ? [...usedBy(used), used] : [];
    });
  return usedBy(member);
}
