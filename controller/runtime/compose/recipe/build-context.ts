import { existsSync } from 'node:fs';
import { join } from 'node:path/posix';
import { copiedPaths } from './dockerfile-inputs.ts';
import { workspaceRoot } from './generate/node-packages.ts';
import { type Project, withParents } from './generate/project.ts';

/** The folder that a project's Dockerfile is built from. In a monorepo, many are written for a folder above their own. */
export async function buildContext(project: Project, dockerfile: string): Promise<string> {
  if (project.path === '.') return '.';
  const copied = copiedPaths(dockerfile);
  const fitting = (await withParents(project))
    .map(({ path }) => path)
    .filter((path) => copied.every((file) => existsSync(join(project.checkout, path, file))));
  // One that copies everything and then installs needs the workspace's lock file.
  const workspace = copied.length === 0 ? await workspaceRoot(project) : undefined;
  return workspace?.project.path ?? fitting[0] ?? project.path;
}
