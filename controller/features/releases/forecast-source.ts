/** The two halves of a dry run. Neither changes anything or sends anything to a server. */
import { forecast } from '../../runtime/compose/recipe/forecast.ts';
import { completeRecipe } from '../../runtime/compose/recipe/resolve.ts';
import { secretNameFor } from '../../runtime/compose/recipe/secret-files.ts';
import { surveyCommit } from '../../runtime/compose/recipe/survey.ts';
import { environmentNames, storedValue, storedValues } from '../../vault/environment.ts';
import { scheduleRisks } from '../schedules/preview.ts';
import { recipeRisks } from './approval/preview.ts';
import type { ReleaseContext } from './context.ts';
import { reviewRecipe } from './recipe/review.ts';
import { lastLiveRelease } from './running.ts';
import type { OpenSource } from './source/read.ts';

type Context = Pick<ReleaseContext, 'store' | 'vault' | 'application'>;

/** It refuses nothing for a missing value. `unstored` are the secrets that the recipe lists and the application lacks. */
export async function surveySource({ folder, recipe }: OpenSource, context: Context) {
  const { secrets, variables } = environmentNames(context, recipe);
  const unstored = secrets.filter((name) => storedValue(context, name) === undefined);
  const values = storedValues(context, [...variables, ...secrets.filter((name) => !unstored.includes(name))]);
  const deployed = lastLiveRelease(context.store, context.application);
  const survey = await surveyCommit(folder, recipe, values, variables, deployed?.recipe);
  const missingSecrets = [...survey.missingSecrets.map(({ name }) => secretNameFor(name)), ...unstored];
  return { survey, values, unstored, missingSecrets };
}

/** Throws a Question if the web service is unclear. */
export async function forecastSource(
  { version, folder, noted }: OpenSource,
  { survey, values }: Awaited<ReturnType<typeof surveySource>>,
  { application }: Context,
) {
  const recipe = noted(await reviewRecipe(folder, await completeRecipe(survey), values));
  const release = { ...version, number: 0, recipe };
  const main = recipe.http === false ? [] : [{ service: recipe.service, port: recipe.port ?? null }];
  return {
    release,
    endpoints: [...main, ...(recipe.endpoints ?? [])],
    risks: [...recipeRisks(recipe, application.host, true), ...(recipe.schedules ?? []).flatMap(scheduleRisks)],
    ...(await forecast(survey, release)),
  };
}
