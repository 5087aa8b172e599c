/** The recipe that a repository keeps, in hallvi.yaml. */
import { join } from 'node:path/posix';
import { parseInput } from '../../../contract/inputs.ts';
import { type Recipe, recipeInput } from '../../../contract/recipe.ts';
import { messageOf, Refusal } from '../../../contract/refusal.ts';
import { addFiles, readCommitBytes } from './commit-files.ts';
import { parseDocuments } from './reader/documents.ts';

const names = ['hallvi.yaml', 'hallvi.yml'];
const httpFields = ['port', 'healthPath', 'host', 'endpoints'] as const;

/** The saved recipe laid over the commit's own. `file` says where that is, and which saved fields won over it. */
export async function withRecipeFile(
  folder: string,
  saved: Recipe,
): Promise<{ recipe: Recipe; file?: { path: string; overruled: string[] } }> {
  await addFiles(folder, saved.files ?? []);
  // In a monorepo the one at the top may be another application's.
  for (const path of names.map((name) => join(saved.folder ?? '.', name))) {
    const bytes = await readCommitBytes(folder, path);
    if (!bytes) continue;
    const committed = parseRecipeFile(path, bytes);
    const recipe = laidOver(committed, saved);
    const fields = Object.keys(committed) as (keyof Recipe)[];
    const overruled = fields.filter((field) => JSON.stringify(recipe[field]) !== JSON.stringify(committed[field]));
    return { recipe, file: { path, overruled } };
  }
  return { recipe: saved };
}

function parseRecipeFile(path: string, bytes: Buffer): Recipe {
  const documents = parseDocuments(path, bytes);
  const refusal = (problem: string) => new Refusal(400, `${path} cannot be used. ${problem}`);
  if (documents.length > 1) throw refusal('It has more than one YAML document. Join them.');
  if (documents[0] && !documents[0].isMapping) throw refusal('Write each field on a line, as in "port: 3000".');
  // A field with nothing after its colon is not set.
  const fields = Object.entries(documents[0]?.content ?? {}).filter(([, value]) => value !== null);
  try {
    return parseInput(recipeInput, Object.fromEntries(fields));
  } catch (error) {
    throw refusal(messageOf(error));
  }
}

/** A saved field also displaces those that contradict it, or that were written for another service. */
function laidOver(committed: Recipe, saved: Recipe): Recipe {
  const displaced = [
    saved.dockerfile && 'composeFiles',
    saved.composeFiles && 'dockerfile',
    saved.service && committed.service && saved.service !== committed.service && 'port',
    ...(saved.http === false ? httpFields : []),
    httpFields.some((field) => saved[field]) && 'http',
  ];
  const entries = [
    ...Object.entries(committed).filter(([field]) => !(displaced as unknown[]).includes(field)),
    ...Object.entries(saved).filter(([, value]) => value !== undefined),
  ];
  return Object.fromEntries(entries);
}
