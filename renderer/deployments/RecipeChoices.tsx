import { type ReactNode, useState } from 'react';
import type { Recipe } from '../../controller/contract/recipe.ts';
import type { RecipeChoice } from '../../controller/contract/releases.ts';
import { releaseRoutes } from '../../controller/contract/routes/releases.ts';
import { call } from '../api/call.ts';
import { Form } from '../components/Form.tsx';

interface RecipeChoicesProps {
  applicationId: string;
  recipe: Recipe;
  choices: RecipeChoice[];
}

/** For a deploy that was refused because more than one reading of the commit is possible. */
export function RecipeChoices({ applicationId, recipe, choices }: RecipeChoicesProps): ReactNode {
  const [picked, setPicked] = useState<RecipeChoice>();
  const save = () => call(releaseRoutes.saveRecipe, { applicationId, body: { ...recipe, ...picked?.recipe } });

  return (
    <section className="panel waiting stack" aria-label="Which is it?">
      <h2>Which is it?</h2>
      <Form submit="Use this" disabled={!picked} onSubmit={save}>
        <div className="stack" role="radiogroup" aria-label="Choices">
          {choices.map((choice) => (
            <label key={choice.label} className="row">
              <input
                type="radio"
                name="choice"
                checked={choice.label === picked?.label}
                onChange={() => setPicked(choice)}
              />
              {choice.label}
            </label>
          ))}
        </div>
        <p className="soft">It is saved in the recipe, and applies from the next deploy.</p>
      </Form>
    </section>
  );
}
