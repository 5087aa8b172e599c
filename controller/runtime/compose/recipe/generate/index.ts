/** Writes a Dockerfile for a project that has none. Nothing of the project runs on this computer. */
import { resolve } from 'node:path/posix';
import type { Recipe } from '../../../../contract/recipe.ts';
import { Refusal } from '../../../../contract/refusal.ts';
import type { Names } from '../build-inputs.ts';
import { type BuildInputs, cmd, run, word } from './instructions.ts';
import { planNode } from './node.ts';
import { otherLanguages, type Plan, type Project } from './project.ts';
import { planPython } from './python.ts';
import { pythonManifests } from './python-packages.ts';
import { manageScript } from './python-start.ts';
import { planSite } from './site.ts';
import { isWorker } from './worker.ts';

export interface Generated {
  kind: string;
  context: string;
  content: string;
  port: number;
  /** A Procfile's release command. */
  migrate: string | undefined;
  notes: string[];
  /** It seems to listen on no port. */
  isWorker: boolean;
}

const defaultPort = 3000;

/** Undefined for a project of no kind that it knows. `wasSite` is true if its last release served committed pages. */
export async function generateDockerfile(
  project: Project,
  recipe: Recipe,
  names: Names,
  wasSite: boolean,
): Promise<Generated | undefined> {
  if (!recipe.start && project.names.some((name) => otherLanguages.test(name))) return undefined;
  const { web, release, ...others } = await readProcfile(project);
  const inputs = { ...names, mounted: recipe.buildSecrets ?? [] };
  const unknown = inputs.mounted.find((name) => !names.secrets.includes(name) && !names.variables.includes(name));
  if (unknown)
    throw new Refusal(
      409,
      `The recipe gives the build a secret named ${unknown}, and there is none. Add it, or take it out of the recipe.`,
    );
  const usual = await choosePlan(project, recipe.start ?? web, inputs, wasSite);
  const [sole, second] = Object.values(others);
  const plan = usual ?? (sole && !second ? await choosePlan(project, sole, inputs, wasSite) : undefined);
  if (!plan) return undefined;

  const { kind, context, server } = plan;
  const port = recipe.port ?? plan.port ?? defaultPort;
  const lines = [
    ...plan.instructions,
    ...(server && recipe.dataFolders?.length ? volumes(server, recipe.dataFolders) : []),
    `ENV PORT=${port}`,
    `EXPOSE ${port}`,
    ...(server ? [cmd(server.command)] : []),
  ];
  const migrate = recipe.migrate ?? release;
  const manage = server && (await manageScript(project));
  const notes = [
    ...plan.notes,
    ...Object.entries(others).flatMap(([name, command]) =>
      usual && command !== server?.command
        ? `The Procfile's "${name}" process is not run. That takes a Compose file.`
        : [],
    ),
    ...(manage && !migrate && !server?.command.includes('migrate')
      ? [`Django's migrations are not run. To run them, set the migration command to "python ${manage} migrate".`]
      : []),
    ...(!server && recipe.dataFolders?.length
      ? ['The recipe\'s "dataFolders" is not used, because a static site writes nothing.']
      : []),
  ];
  const mayBeWorker = server && !web && !plan.port && (!usual || (await isWorker(project, server.command)));
  return { kind, context, content: `${lines.join('\n')}\n`, port, migrate, notes, isWorker: Boolean(mayBeWorker) };
}

function volumes({ user, workdir }: NonNullable<Plan['server']>, dataFolders: string[]): string[] {
  const folders = dataFolders.map((path) => resolve(workdir, path));
  const overCode = folders.find((path) => `${workdir}/`.startsWith(`${path}/`));
  if (overCode)
    throw new Refusal(
      409,
      `The data folder ${overCode} holds the code, which no later release could then change. Name a folder inside it, such as data.`,
    );
  // A new volume takes the owner of the image's folder.
  return [
    'USER root',
    run(`install -d -o ${user} ${folders.map(word).join(' ')}`),
    `USER ${user}`,
    `VOLUME [${folders.map((path) => JSON.stringify(path)).join(', ')}]`,
  ];
}

async function choosePlan(
  project: Project,
  command: string | undefined,
  inputs: BuildInputs,
  wasSite: boolean,
): Promise<Plan | undefined> {
  const isNode = project.names.includes('package.json');
  const isPython = pythonManifests.some((name) => project.names.includes(name));
  const runsNode = /^(?:\w+=\S* )*(node|npm|npx|yarn|pnpm|bun)\b/.test(command ?? '');
  // A site that is deployed does not turn into the Django project that is in a folder beside it.
  const staysSite = wasSite && !command && /\//.test((await manageScript(project)) ?? '');

  const python =
    isPython && !staysSite && !(isNode && runsNode) ? await planPython(project, command, inputs) : undefined;
  if (python && isNode)
    python.notes.push('Its package.json is not built. If the pages need that, commit a Dockerfile.');
  const plan = python ?? (isNode ? await planNode(project, command, inputs) : undefined);
  return plan ?? (command ? undefined : planSite(project, wasSite));
}

/** Why `generateDockerfile` made none, and what would let it. */
export async function whyNotGenerated(project: Project): Promise<string> {
  const { names, read } = project;
  const orStart = 'Add one, or set the start command in the recipe.';
  const other = names.find((name) => otherLanguages.test(name));
  const processes = Object.keys(await readProcfile(project));
  if (!other && names.includes('Procfile') && ['package.json', ...pythonManifests].some((name) => names.includes(name)))
    return `Its Procfile has no "web" line, and no single other process to run (it has ${processes.join(', ') || 'none'}). ${orStart}`;
  if (!other && pythonManifests.some((name) => names.includes(name)))
    return `Its Python project has no Procfile, and no web application in a file such as main.py or app.py. ${orStart}`;
  if (!other && (await read('package.json')).includes('"@sveltejs/kit"'))
    return 'SvelteKit needs @sveltejs/adapter-node or @sveltejs/adapter-static to run on your own server. Commit one.';
  if (!other && names.includes('package.json'))
    return `Its package.json builds no static site that Hallvi knows, and has no "start" script that runs a server. ${orStart}`;
  return 'Hallvi generates one only for a static site, or for Node or Python with a package.json, requirements.txt, pyproject.toml or Pipfile.';
}

async function readProcfile({ read }: Project): Promise<Record<string, string>> {
  const lines = (await read('Procfile')).matchAll(/^[ \t]*([\w-]+)[ \t]*:[ \t]*(\S.*)$/gm);
  return Object.fromEntries([...lines].map(([, name, command = '']) => [name, command.trim()]));
}
