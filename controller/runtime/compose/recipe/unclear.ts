import { Refusal } from '../../../contract/refusal.ts';

export function unclear(what: string, field: string): Refusal {
  return new Refusal(
    409,
    `${what} Set ${field} in the recipe: the owner can on the Deployments screen, and Pi with save_recipe.`,
  );
}
