import { recipeInput } from '../../../contract/recipe.ts';
import { findEvent } from '../../../ledger/history/log.ts';
import { openCommand } from '../../../operator/command.ts';
import { keepRecipe } from './save.ts';

export const saveRecipeCommand = openCommand({
  name: 'save_recipe',
  description:
    'Save how this application is built and run, replacing the whole recipe, which application_status shows. It takes effect at the next deploy. Give only what Hallvi cannot infer: it finds a Dockerfile or compose.yaml at the top, and the service and port in them, and generates a Dockerfile for a static site or a Node or Python application that runs alone. Changes to your checkout are not deployed, so what the repository lacks goes in "files": a Dockerfile, and a compose.yaml for plain settings, a database or a named volume. The application must listen on 0.0.0.0. One with no repository is a compose.yaml that names stock images, which update_images keeps current.',
  input: recipeInput,
  intent: () => 'Save the recipe',
  run(recipe, context) {
    const { store, application, executionId } = context;
    keepRecipe(context, application.id, recipe, { call: findEvent(store, application.id, 'execution', executionId) });
    return { status: 'succeeded', summary: 'Saved the recipe. Nothing has been deployed with it yet.' };
  },
});
