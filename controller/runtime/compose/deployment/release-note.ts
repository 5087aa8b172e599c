/** What a deployment leaves on its server for a Hallvi that has lost its state. It holds no value of a secret. */
import { z } from 'zod';
import { type Recipe, recipeInput } from '../../../contract/recipe.ts';
import { Refusal } from '../../../contract/refusal.ts';
import type { Deployment } from './scripts.ts';

export const releaseNoteFile = 'release.json';
const format = 1;

const releaseNote = z.object({
  commit: z.string(),
  /** Set if it has no repository. */
  source: z.literal('files').optional(),
  pins: z.array(z.object({ image: z.string(), digest: z.string(), web: z.boolean() })).optional(),
  /** The names in secrets.env that were the application's own. A template's addresses are there too. */
  variables: z.array(z.string()),
  secrets: z.array(z.string()),
  /** As it was saved, with nothing inferred. */
  recipe: recipeInput,
  serving: z.object({
    service: z.string(),
    port: z.number().optional(),
    http: z.boolean().optional(),
    endpoints: z.array(z.object({ service: z.string(), port: z.number() })).optional(),
  }),
});
export type ReleaseNote = z.output<typeof releaseNote>;

export function writeReleaseNote({ release, secrets, variables = [] }: Deployment, saved: Recipe): string {
  const { commit, source, pins } = release;
  const { service, port, http, endpoints, files } = release.recipe;
  // Kept files may have been edited since this release was made of them.
  const recipe = source ? { ...saved, files } : saved;
  const note: ReleaseNote = {
    commit,
    source,
    pins,
    variables,
    secrets,
    recipe,
    serving: { service, port, http, endpoints },
  };
  return `${JSON.stringify({ format, ...note })}\n`;
}

export function readReleaseNote(text: string): ReleaseNote {
  const written = JSON.parse(text);
  const { data } = releaseNote.safeParse(written);
  if (data && written.format <= format) return data;
  throw new Refusal(409, 'A newer Hallvi made the running release. Install the newer version.');
}
