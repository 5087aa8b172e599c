/** Which of a commit's files say how it runs, and which files a release has besides. */
import { readdir } from 'node:fs/promises';
import type { Recipe } from '../../../contract/recipe.ts';
import { Refusal } from '../../../contract/refusal.ts';
import type { ResolvedRecipe } from '../release.ts';
import { readCommitFile } from './commit-files.ts';
import { unclear } from './unclear.ts';

/** In the order that Compose looks for them. */
const composeNames = ['compose.yaml', 'compose.yml', 'docker-compose.yml', 'docker-compose.yaml'];
const dockerfileNames = ['Dockerfile', 'dockerfile', 'Containerfile'];
const loneDockerfileCompose = 'compose.hallvi.yaml';

/** What a release has besides its commit. An absent env file is there empty, so that no build can copy a secret. */
export function addedFiles({ files = [], dockerfile, absentEnvFiles }: ResolvedRecipe): NonNullable<Recipe['files']> {
  return [
    ...files,
    ...(dockerfile ? [composeFor(dockerfile)] : []),
    ...absentEnvFiles.map((path) => ({ path, content: '' })),
  ];
}

export function composeFor(dockerfile: string): { path: string; content: string } {
  const compose = { services: { web: { build: { context: '.', dockerfile } } } };
  return { path: loneDockerfileCompose, content: `${JSON.stringify(compose)}\n` };
}

export async function chooseFiles(
  folder: string,
  saved: Recipe,
): Promise<{ composeFiles: string[]; dockerfile?: string }> {
  if (saved.composeFiles) return { composeFiles: saved.composeFiles };
  if (saved.dockerfile) {
    if ((await readCommitFile(folder, saved.dockerfile)) === undefined)
      throw new Refusal(404, `The recipe names ${saved.dockerfile}, and this commit has no such file.`);
    return { composeFiles: [loneDockerfileCompose], dockerfile: saved.dockerfile };
  }

  const names = await readdir(folder);
  const main = composeNames.find((name) => names.includes(name));
  if (main && saved.files?.some(({ path }) => path === main)) return { composeFiles: [main] };
  const forProduction = names.find((name) => /^(docker-)?compose[.-]prod(uction)?\.ya?ml$/.test(name));
  if (main && forProduction) {
    throw unclear(
      `This commit has both ${main} and ${forProduction}, and Hallvi cannot tell whether to run the second alone or merge the two.`,
      'the Compose files',
    );
  }
  if (forProduction) return { composeFiles: [forProduction] };
  const override = names.find((name) => name.replace(/\.override\.ya?ml$/, '.') === main?.replace(/ya?ml$/, ''));
  if (main) return { composeFiles: override ? [main, override] : [main] };

  const dockerfile = dockerfileNames.find((name) => names.includes(name));
  if (dockerfile) return { composeFiles: [loneDockerfileCompose], dockerfile };
  throw new Refusal(
    409,
    'This commit has no Compose file or Dockerfile at its top. Commit one, or name one from another folder in the recipe. Pi can write one and add it with save_recipe.',
  );
}
