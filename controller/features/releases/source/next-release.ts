import { resolveSurvey } from '../../../runtime/compose/recipe/resolve.ts';
import { surveyCommit } from '../../../runtime/compose/recipe/survey.ts';
import type { Release } from '../../../runtime/compose/release.ts';
import type { ComposeConfig } from '../../../runtime/compose/stack/compose-config.ts';
import { applicationEnvironment } from '../../../vault/environment.ts';
import type { ReleaseContext } from '../context.ts';
import { lastReleaseNumber } from '../queries.ts';
import { reviewRecipe } from '../recipe/review.ts';
import { lastLiveRelease, lastObserved } from '../running.ts';
import { forkWarning } from './fork.ts';
import { readSource } from './read.ts';
import type { WantedSource } from './resolve.ts';
import type { Review } from './review.ts';

/** The application's next release, if it were made of that commit. `insists` is a reason to ask in every mode. */
export async function readRelease(
  context: ReleaseContext,
  wanted: WantedSource,
): Promise<{ release: Release; config: ComposeConfig; review?: Review; insists?: string }> {
  const deployed = lastLiveRelease(context.store, context.application);
  const { review, config, fork, ...release } = await readSource(
    context,
    wanted,
    async ({ version, folder, recipe, noted, review, fork }) => {
      const { values, variables } = applicationEnvironment(context, recipe);
      const survey = await surveyCommit(folder, recipe, values, variables, deployed?.recipe);
      const resolved = await reviewRecipe(folder, await resolveSurvey(survey), values);
      return { ...version, review, fork, config: survey.reading.config, recipe: noted(resolved) };
    },
  );
  // A deploy of a repository has always pulled its web service's tag afresh, which suits an image that CI builds.
  const pins = deployed?.pins?.filter(({ web }) => !web || release.source === 'files');
  return {
    release: { ...release, number: nextNumber(context), pins },
    config,
    review,
    insists: fork && forkWarning(fork.origin),
  };
}

/** A store from an old export is behind its server, which keeps only its highest numbers. */
export function nextNumber({ store, application }: ReleaseContext): number {
  return Math.max(lastReleaseNumber(store, application.id), ...(lastObserved(store, application)?.kept ?? [])) + 1;
}
