import { isDeepStrictEqual } from 'node:util';
import type { Recipe } from '../../contract/recipe.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { RecipeSaved } from '../../contract/releases.ts';
import type { Cause } from '../../ledger/history/log.ts';
import { logEvent } from '../../ledger/history/log.ts';
import { refuseBrokenCompose } from '../../runtime/compose/recipe/kept-files.ts';
import { getApplication } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { replaceSecret } from '../../vault/application-secrets.ts';
import type { Vault } from '../../vault/vault.ts';
import { hidesMoreThanWords, withoutSecrets } from './move-secrets.ts';
import { readRecipe, saveRecipe } from './queries.ts';

/** With no repository the files are the application's only copy, so a recipe that leaves them out keeps them. */
export function keepRecipe(
  { store, vault }: { store: Store; vault: Vault },
  applicationId: string,
  given: Recipe,
  by: Reviser,
): RecipeSaved {
  const application = getApplication(store, applicationId);
  if (application.repositoryUrl) {
    refuseSecrets(vault, given);
    reviseRecipe(store, applicationId, given, by);
    return {};
  }

  const keeping = { store, vault, application };
  for (const file of given.files ?? []) refuseBrokenCompose(file);
  const { recipe, secrets } = by === 'owner' ? withoutSecrets(keeping, given) : { recipe: given, secrets: new Map() };
  refuseSecrets(vault, recipe, hidesMoreThanWords);
  const { files = readRecipe(store, applicationId).files } = recipe;
  store.write(() => {
    for (const [name, value] of secrets) replaceSecret(keeping, name, value);
    reviseRecipe(store, applicationId, { ...recipe, files }, by);
  });
  return secrets.size > 0 ? { movedToSecrets: [...secrets.keys()] } : {};
}

/** A recipe is stored in the clear and must run as written, so one that redaction would change is refused. */
function refuseSecrets(
  vault: Vault,
  recipe: Recipe,
  hidesSecret = (line: string, redacted: string) => line !== redacted,
): void {
  const texts = [
    { path: 'The migration command', content: recipe.migrate ?? '' },
    { path: 'The start command', content: recipe.start ?? '' },
    ...(recipe.files ?? []),
  ];
  for (const { path, content } of texts) {
    const redacted = vault.redact(content).split('\n');
    const line = content
      .split('\n')
      .findIndex((text, index) => hidesSecret(text, redacted[index] ?? '') || text.includes('[redacted'));
    if (line < 0) continue;
    throw new Refusal(
      400,
      `${path} seems to hold a secret, on line ${line + 1}. Store it as a secret, and write \${ITS_NAME} there. The recipe was not saved.`,
    );
  }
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
