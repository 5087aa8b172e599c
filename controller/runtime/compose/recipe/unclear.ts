import { Question } from '../../../contract/refusal.ts';
import type { RecipeChoice } from '../../../contract/releases.ts';

export function unclear(what: string, field: string, choices: RecipeChoice[]): Question<RecipeChoice> {
  return new Question(
    `${what} Set ${field} in the recipe: the owner can on the Deployments screen, and Pi with save_recipe.`,
    choices,
  );
}
