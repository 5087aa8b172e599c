/** Which of a commit's files say how it runs, and which files a release has besides. */

import { dirname, join, relative } from 'node:path/posix';
import type { Recipe } from '../../../contract/recipe.ts';
import { Question, Refusal } from '../../../contract/refusal.ts';
import { clipped } from '../../../contract/text.ts';
import type { LoneBuild, ResolvedRecipe } from '../release.ts';
import { escapeDollars } from '../stack/mounts.ts';
import { buildContext } from './build-context.ts';
import { buildInputs, type Names } from './build-inputs.ts';
import { addFiles, readCommitFile } from './commit-files.ts';
import { generateDockerfile, whyNotGenerated } from './generate/index.ts';
import { openProject, type Project } from './generate/project.ts';
import { pythonManifests } from './generate/python-packages.ts';
import { committedSite } from './generate/site.ts';
import type { KeptFile } from './kept-files.ts';
import { unclear } from './unclear.ts';

/** In the order that Compose looks for them. */
const composeNames = ['compose.yaml', 'compose.yml', 'docker-compose.yml', 'docker-compose.yaml'];
export const dockerfileNames = ['Dockerfile', 'dockerfile', 'Containerfile'];
const loneDockerfileCompose = 'compose.hallvi.yaml';
export const generatedDockerfile = 'Dockerfile.hallvi';
const forGenerated = ['start', 'dataFolders', 'buildSecrets'] as const;

type ChosenFiles = Pick<ResolvedRecipe, 'composeFiles' | 'dockerfile' | 'build' | 'buildNotes' | 'migrate'>;
/** The recipe of the last release that went live. */
type Deployed = Pick<ResolvedRecipe, 'build'>;
/** What a release has besides its commit. An absent env file is there empty, so that no build can copy a secret. */
export function addedFiles(recipe: ResolvedRecipe): KeptFile[] {
  return [
    ...(recipe.files ?? []),
    ...loneDockerfileFiles(recipe),
    ...(recipe.template?.files ?? []),
    ...recipe.absentEnvFiles.map((path) => ({ path, content: '' })),
  ];
}

function loneDockerfileFiles({ dockerfile, build }: ChosenFiles): KeptFile[] {
  if (!dockerfile) return [];
  const { context = '.', args = [], secrets = {}, generated } = build ?? {};
  const ids = Object.keys(secrets);
  const web = {
    build: {
      context: escapeDollars(context === '.' ? context : `./${context}`),
      dockerfile: escapeDollars(relative(context, dockerfile)),
      ...(args.length > 0 && { args }),
      ...(ids.length > 0 && { secrets: ids }),
    },
    // As a container's first process, Node and Python would not hear the signal to stop.
    ...(generated && { init: true, environment: { PORT: String(generated.port) } }),
  };
  const sources = Object.entries(secrets).map(([id, environment]) => [id, { environment }]);
  const compose = { services: { web }, ...(ids.length > 0 && { secrets: Object.fromEntries(sources) }) };
  return [
    ...(generated ? [{ path: dockerfile, content: generated.content }] : []),
    { path: loneDockerfileCompose, content: `${JSON.stringify(compose)}\n` },
  ];
}

/** A Dockerfile that runs alone gets a Compose file, which is added to `checkout`. So is a generated Dockerfile. */
export async function chooseFiles(
  checkout: string,
  saved: Recipe,
  names: Names,
  deployed?: Deployed,
): Promise<ChosenFiles> {
  const chosen = await findOrGenerate(checkout, saved, names, deployed);
  await addFiles(checkout, loneDockerfileFiles(chosen));
  const unused = chosen.build?.generated ? [] : forGenerated.filter((field) => saved[field]?.length);
  const notes = unused.map(
    (field) => `The recipe's "${field}" is not used, because it is for a Dockerfile that Hallvi generates.`,
  );
  return { ...chosen, buildNotes: [...(chosen.buildNotes ?? []), ...notes] };
}

async function findOrGenerate(
  checkout: string,
  saved: Recipe,
  names: Names,
  deployed?: Deployed,
): Promise<ChosenFiles> {
  if (saved.composeFiles) return { composeFiles: saved.composeFiles };
  const project = await openProject(checkout, saved.folder ?? '.');
  const composeFiles = saved.dockerfile ? undefined : findComposeFiles(project, saved);
  if (composeFiles) return { composeFiles: composeFiles.map((name) => join(project.path, name)) };

  const found = dockerfileNames.find((name) => project.names.includes(name));
  const dockerfile = saved.dockerfile ?? (found && join(project.path, found));
  const asksForGenerated = dockerfile === generatedDockerfile && !(await readCommitFile(checkout, dockerfile));
  return dockerfile && !asksForGenerated
    ? committed(project, dockerfile, saved, names)
    : generated(project, saved, names, deployed);
}

function findComposeFiles({ names, path }: Project, saved: Recipe): string[] | undefined {
  const main = composeNames.find((name) => names.includes(name));
  if (main && saved.files?.some((file) => file.path === join(path, main))) return [main];
  const forProduction = names.find((name) => /^(docker-)?compose[.-]prod(uction)?\.ya?ml$/.test(name));
  if (main && forProduction) {
    const [first, second] = [join(path, main), join(path, forProduction)];
    throw unclear(
      `This commit has both ${first} and ${second}, and Hallvi cannot tell whether to run the second alone or merge the two.`,
      'the Compose files',
      [
        { label: `${second} alone`, recipe: { composeFiles: [second] } },
        { label: `${second} laid over ${first}`, recipe: { composeFiles: [first, second] } },
        { label: `${first} alone`, recipe: { composeFiles: [first] } },
      ],
    );
  }
  if (forProduction) return [forProduction];
  const override = names.find((name) => name.replace(/\.override\.ya?ml$/, '.') === main?.replace(/ya?ml$/, ''));
  return main ? [main, override ?? []].flat() : undefined;
}

async function committed(project: Project, dockerfile: string, saved: Recipe, names: Names): Promise<ChosenFiles> {
  const text = await readCommitFile(project.checkout, dockerfile);
  if (text === undefined) throw new Refusal(404, `The recipe names ${dockerfile}, and this commit has no such file.`);
  const context = saved.dockerfile ? project.path : await buildContext(project, text);
  const { notes, ...inputs } = buildInputs(dockerfile, text, names);
  return { composeFiles: [loneDockerfileCompose], dockerfile, build: { context, ...inputs }, buildNotes: notes };
}

async function generated(project: Project, saved: Recipe, names: Names, deployed?: Deployed): Promise<ChosenFiles> {
  const made = await generateDockerfile(project, saved, names, deployed?.build?.generated?.kind === committedSite);
  if (!made) throw await nothingToRun(project);
  const { kind, content, port, context, migrate, notes, isWorker } = made;
  const { args, secrets } = buildInputs(generatedDockerfile, content, names);
  const build: LoneBuild = {
    context,
    args,
    secrets,
    generated: { kind, content, port, ...(isWorker && { isWorker }) },
  };
  return { composeFiles: [loneDockerfileCompose], dockerfile: generatedDockerfile, build, buildNotes: notes, migrate };
}

async function nothingToRun(project: Project): Promise<Refusal> {
  const { path, find } = project;
  const signs = [...composeNames, ...dockerfileNames, ...pythonManifests, 'package.json', 'index.html'];
  const files = await find(`{*,*/*}/{${signs}}`);
  const folders = [...new Set(files.map((file) => join(path, dirname(file))))];
  const sentences = [
    `This commit has no Compose file or Dockerfile ${path === '.' ? 'at its top' : `in ${path}`}.`,
    folders.length > 0 &&
      `If the application is in a folder, set that in the recipe: ${clipped(folders.join(', '), 300)}.`,
    await whyNotGenerated(project),
    'You can also commit a Dockerfile, or Pi can write one and add it with save_recipe.',
  ];
  const choices = folders.toSorted().map((folder) => ({ label: `The folder ${folder}`, recipe: { folder } }));
  const message = sentences.filter(Boolean).join(' ');
  return choices.length > 0 ? new Question(message, choices.slice(0, 100)) : new Refusal(409, message);
}
