import { isDeepStrictEqual } from 'node:util';
import { type Recipe, scrubOf } from '../../../contract/recipe.ts';
import { Refusal } from '../../../contract/refusal.ts';
import type { RecipeSaved } from '../../../contract/releases.ts';
import type { Cause } from '../../../ledger/history/log.ts';
import { logEvent } from '../../../ledger/history/log.ts';
import { refuseBrokenFiles } from '../../../runtime/compose/recipe/kept-files.ts';
import { checkSchedules } from '../../../runtime/compose/resident/cron.ts';
import { getApplication } from '../../../store/applications.ts';
import type { Store } from '../../../store/store.ts';
import { replaceSecret } from '../../../vault/application-secrets.ts';
import type { Stores } from '../../../vault/stores.ts';
import type { Vault } from '../../../vault/vault.ts';
import { readRecipe, saveRecipe } from '../queries.ts';
import { withoutSecrets, worthMovingFrom } from './move-secrets.ts';

/** With no repository the files are the application's only copy, so a recipe that leaves them out keeps them. */
export function keepRecipe({ store, vault }: Stores, applicationId: string, wanted: Recipe, by: Reviser): RecipeSaved {
  const application = getApplication(store, applicationId);
  const { isolate, publicPorts } = readRecipe(store, applicationId);
  // Pi saves without asking, and without these an environment would take production's folders and ports.
  const given = isolate && by !== 'owner' ? { publicPorts, ...wanted, isolate } : wanted;
  checkSchedules(given.schedules ?? []);
  if (application.repositoryUrl) {
    refuseSecrets(vault, given);
    reviseRecipe(store, applicationId, given, by);
    return {};
  }

  const keeping = { store, vault, application };
  refuseBrokenFiles(given.files ?? []);
  const { recipe, secrets } =
    by === 'owner'
      ? withoutSecrets(keeping, given, worthMovingFrom(given.files))
      : { recipe: given, secrets: new Map() };
  // The owner's own file is kept as a repository's would be, whatever its comments and examples look like.
  refuseSecrets(vault, by === 'owner' ? { ...recipe, files: [] } : recipe);
  const files = recipe.files?.length ? recipe.files : readRecipe(store, applicationId).files;
  store.write(() => {
    for (const [name, value] of secrets) replaceSecret(keeping, name, value);
    reviseRecipe(store, applicationId, { ...recipe, files }, by);
  });
  const warnings = (recipe.files ?? []).flatMap(({ path, content }) => {
    const line = lineWithSecret(vault, content);
    return line ? `${path} is stored unencrypted, and seems to hold a secret, on line ${line}. ${advice}` : [];
  });
  return { ...(secrets.size > 0 && { movedToSecrets: [...secrets.keys()] }), ...(warnings.length > 0 && { warnings }) };
}

const advice = `Store it as a secret, and write \${ITS_NAME} there.`;

/** A recipe is stored in the clear and must run as written, so one that redaction would change is refused. */
function refuseSecrets(vault: Vault, recipe: Recipe): void {
  const texts = [
    { path: 'The migration command', content: recipe.migrate ?? '' },
    { path: 'The scrub command', content: scrubOf(recipe)?.command ?? '' },
    { path: 'The start command', content: recipe.start ?? '' },
    ...(recipe.schedules ?? []).map(({ name, command }) => ({ path: `The command of ${name}`, content: command })),
    ...(recipe.files ?? []),
  ];
  for (const { path, content } of texts) {
    const line = lineWithSecret(vault, content);
    if (line)
      throw new Refusal(400, `${path} seems to hold a secret, on line ${line}. ${advice} The recipe was not saved.`);
  }
}

/** The number of the first, or 0. */
function lineWithSecret(vault: Vault, content: string): number {
  const redacted = vault.redact(content).split('\n');
  return content.split('\n').findIndex((text, index) => text !== redacted[index] || text.includes('[redacted')) + 1;
}

type Reviser = 'owner' | { call: Cause; name?: string };

/** Pi saves a recipe without asking, and within no limit that the owner set, so its revision has no governance. */
export function reviseRecipe(store: Store, applicationId: string, recipe: Recipe, by: Reviser): void {
  store.write(() => {
    const before = readRecipe(store, applicationId);
    saveRecipe(store, applicationId, recipe);
    const fields = Object.keys({ ...before, ...recipe }) as (keyof Recipe)[];
    const changed = fields.filter((field) => !isDeepStrictEqual(before[field], recipe[field]));
    if (changed.length === 0) return;
    logEvent(store, applicationId, {
      kind: 'revise',
      target: 'recipe',
      ...(by === 'owner' ? { made_by: 'user', governance: 'approved' } : { made_by: 'agent', governance: 'none' }),
      topic: 'recipe',
      subject: '',
      summary: `${by === 'owner' ? 'The owner' : (by.name ?? 'Pi')} changed the recipe: ${changed.join(', ')}.`,
      causes: by === 'owner' ? [] : [by.call],
      mayRepeat: true,
    });
  });
}
