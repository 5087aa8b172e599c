/** How a Python project's dependencies are installed, and which it has. */
import { parse as parseToml } from 'smol-toml';
import { z } from 'zod';
import { type Project, readSettings, withParents } from './project.ts';

const text = z.string().optional().catch(undefined);
const table = z.record(z.string(), z.unknown()).catch({});
const section = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).optional().catch(undefined);

const pyproject = z.object({
  project: section({ 'requires-python': text, dependencies: z.array(z.string()).catch([]) }),
  tool: section({ poetry: section({ dependencies: table }), uv: section({ workspace: table.optional() }) }),
});
const pipfile = z.object({ packages: table, requires: section({ python_version: text }) });

export const pythonManifests = ['requirements.txt', 'pyproject.toml', 'Pipfile'];

export interface Packages {
  manager: 'pip' | 'uv' | 'poetry' | 'pdm' | 'pipenv';
  install: string;
  /** The files that are all the installation reads, unless it may read any. */
  reads?: string[];
  /** Where the lock file is. */
  root: Project;
  /** The lists of dependencies, as one text in lower case. */
  declared: string;
  requirements: string;
  python: { version: string | undefined; file: string };
}

export async function readPackages(project: Project): Promise<Packages> {
  const has = (file: string) => project.names.includes(file);
  const { project: standard, tool } = await readSettings(project, 'pyproject.toml', parseToml, pyproject);
  const { packages, requires } = await readSettings(project, 'Pipfile', parseToml, pipfile);
  const poetry = tool?.poetry?.dependencies ?? {};
  const version = standard?.['requires-python'] ?? text.parse(poetry.python);
  const python = version ? { version, file: 'pyproject.toml' } : { version: requires?.python_version, file: 'Pipfile' };
  const found = (manager: Packages['manager'], install: string, names: string[], more?: Partial<Packages>) => ({
    ...{ manager, install, root: project, python, requirements: '' },
    declared: names.join('\n').toLowerCase(),
    ...more,
  });
  const listed = [...(standard?.dependencies ?? []), ...Object.keys(poetry)];

  const uvRoot = has('uv.lock') ? project : await uvWorkspace(project);
  if (uvRoot) return found('uv', 'uv sync --frozen --no-dev --inexact', listed, { root: uvRoot });
  if (has('pdm.lock')) return found('pdm', 'pdm sync --prod', listed);
  if (has('poetry.lock') || (tool?.poetry && !has('requirements.txt')))
    return found('poetry', 'poetry install --only main --no-root', listed);
  if (has('Pipfile.lock') || (has('Pipfile') && !has('requirements.txt')))
    return found('pipenv', has('Pipfile.lock') ? 'pipenv sync' : 'pipenv install', Object.keys(packages));
  if (!has('requirements.txt'))
    return found('uv', 'uv pip install --requirement pyproject.toml', listed, { reads: ['pyproject.toml'] });

  const requirements = await project.read('requirements.txt');
  const readsOthers = /^[ \t]*(-[rcef]|--(requirement|constraint|editable|find-links)|\.|[\w-]+\/)|file:/m.test(
    requirements,
  );
  return found('pip', 'pip install --requirement requirements.txt', [requirements], {
    requirements,
    reads: readsOthers ? undefined : ['requirements.txt'],
  });
}

async function uvWorkspace(project: Project): Promise<Project | undefined> {
  if (project.names.some((name) => /\.lock$|^requirements\.txt$/.test(name))) return undefined;
  const root = (await withParents(project)).find(({ names }) => names.includes('uv.lock'));
  return root && (await readSettings(root, 'pyproject.toml', parseToml, pyproject)).tool?.uv?.workspace && root;
}

export const declares = ({ declared }: Packages, name: string): boolean =>
  new RegExp(`^[ \\t]*${name}(?![\\w.-])`, 'm').test(declared);
