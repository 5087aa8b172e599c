import { isDeepStrictEqual } from 'node:util';
import type { Recipe } from '../../contract/recipe.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Cause } from '../../ledger/history/log.ts';
import { logEvent } from '../../ledger/history/log.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import { readRecipe, saveRecipe } from './queries.ts';

/** A recipe is stored in the clear and must run as written, so one that redaction would change is refused. */
export function keepRecipe(
  { store, vault }: { store: Store; vault: Vault },
  applicationId: string,
  recipe: Recipe,
  by: Reviser,
): void {
  const texts = [{ path: 'The migration command', content: recipe.migrate ?? '' }, ...(recipe.files ?? [])];
  for (const { path, content } of texts) {
    const redacted = vault.redact(content).split('\n');
    const line = content.split('\n').findIndex((text, index) => text !== redacted[index] || text.includes('[redacted'));
    if (line < 0) continue;
    throw new Refusal(
      400,
      `${path} seems to hold a secret, on line ${line + 1}. Store it as a secret, and write \${ITS_NAME} there. The recipe was not saved.`,
    );
  }
  reviseRecipe(store, applicationId, recipe, by);
}

type Reviser = 'owner' | { call: Cause };

/** Pi saves a recipe without asking, and within no limit that the owner set, so its revision has no governance. */
function reviseRecipe(store: Store, applicationId: string, recipe: Recipe, by: Reviser): void {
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
      summary: `${by === 'owner' ? 'The owner' : 'Pi'} changed the recipe: ${changed.join(', ')}.`,
      causes: by === 'owner' ? [] : [by.call],
      mayRepeat: true,
    });
  });
}
