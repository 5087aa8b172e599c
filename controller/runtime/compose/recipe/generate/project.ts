/** One folder of an exported commit, as the generators read it, and what they make of it. */

import { glob, readdir } from 'node:fs/promises';
import { join } from 'node:path/posix';
import type { z } from 'zod';
import { checkInput } from '../../../../contract/invalid-input.ts';
import { messageOf, Refusal } from '../../../../contract/refusal.ts';
import { findStraySpace } from '../../../../contract/stray-space.ts';
import { decodeSaved } from '../../../../contract/text.ts';
import { commitFolder, readCommitBytes } from '../commit-files.ts';

export interface Project {
  /** The exported commit, on this computer. */
  checkout: string;
  /** From the top of the repository, which is ".". */
  path: string;
  /** What it holds, in order. */
  names: string[];
  /** A file's text, which is empty if there is no such file. */
  read(file: string): Promise<string>;
  /** The paths in it that match any of these patterns, in order. */
  find(...patterns: string[]): Promise<string[]>;
}

/** Steps that install and build a project. What is common to every language is added around them. */
export interface Plan {
  /** What the project was taken for, as in "Node 24 with pnpm". */
  kind: string;
  /** The folder that the build copies from. */
  context: string;
  instructions: string[];
  /** Who runs it. A static site has nobody of its own, and no command. */
  server?: { user: string; command: string; workdir: string };
  /** The port that the code insists on. */
  port?: number;
  notes: string[];
}

/** Beside one of these, a package.json or an index.html is only a part of the application. */
export const otherLanguages =
  /^(Gemfile|composer\.json|go\.mod|Cargo\.toml|mix\.exs|pom\.xml|build\.gradle(\.kts)?|.*\.csproj)$/;

export async function openProject(checkout: string, path: string): Promise<Project> {
  return {
    checkout,
    path,
    names: (await readdir(await commitFolder(checkout, path))).sort(),
    async read(file) {
      const bytes = await readCommitBytes(checkout, join(path, file));
      return bytes ? decodeSaved(bytes).replace(/\r\n?/g, '\n') : '';
    },
    async find(...patterns) {
      const found: string[] = [];
      for await (const file of glob(patterns, { cwd: join(checkout, path), exclude: ['**/node_modules'] }))
        if (!/\p{Cc}/u.test(file)) found.push(file);
      return found.sort();
    },
  };
}

/** The project, and then each folder above it. */
export async function withParents(project: Project): Promise<Project[]> {
  if (project.path === '.') return [project];
  return [project, ...(await withParents(await openProject(project.checkout, join(project.path, '..'))))];
}

/** Reads a file of settings. One that is missing has none. */
export async function readSettings<Schema extends z.ZodType>(
  project: Project,
  file: string,
  parse: (text: string) => unknown,
  schema: Schema,
): Promise<z.output<Schema>> {
  const text = await project.read(file);
  const refusal = (cause = '') =>
    new Refusal(400, `${join(project.path, file)} cannot be read. Correct it and commit. ${cause}`);
  let settings: unknown;
  try {
    settings = project.names.includes(file) ? parse(text) : {};
  } catch (error) {
    const space = findStraySpace(text, parse);
    throw refusal(space ? `Its ${space}.` : messageOf(error).split('\n')[0]);
  }
  const checked = checkInput(schema, settings, 'The file');
  if (checked.problems) throw refusal(checked.problems[0]);
  return checked.data;
}
