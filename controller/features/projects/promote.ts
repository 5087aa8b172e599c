import { z } from 'zod';
import { oneLine } from '../../contract/inputs.ts';
import { findEvent } from '../../ledger/history/log.ts';
import { type CallContext, type CallEnd, gatedCommand } from '../../operator/command.ts';
import { ask } from '../../operator/fields.ts';
import { afterRehearsal } from '../rehearsals/required.ts';
import { asDeployment, prepared } from '../releases/as-deployment.ts';
import { acceptDataLoss, readFlag, withFlag } from '../releases/inputs.ts';
import { type DeploymentPlan, planRelease } from '../releases/plan.ts';
import { readRecipe } from '../releases/queries.ts';
import { reviseRecipe } from '../releases/recipe/save.ts';
import { notPushedReason } from '../releases/source/review.ts';
import { readPromotion } from './read-promotion.ts';

type PromotionPlan = DeploymentPlan & { notes: string[] };

export const promote = gatedCommand({
  name: 'promote',
  description:
    'Release here the very images that another environment or a preview runs, with this application’s variables and no build. Otherwise it is a deploy.',
  usesSettings: ['recipe'],
  slash: {
    words: '/promote',
    help: 'Release the images that staging or a preview runs',
    parse(text) {
      const { rest: from, acceptDataLoss } = readFlag(text);
      return from ? { from, acceptDataLoss } : undefined;
    },
    usage:
      'Send it to the application that is to get the release, and name where that runs now, as in: /promote staging',
    argument: ({ from, acceptDataLoss }) => withFlag(from, acceptDataLoss),
  },
  verb: {
    name: 'promote',
    description: 'Releases here the images that staging or a preview runs, with no build.',
    inputs: { from: 'Environment, preview or application.' },
    positional: ['from'],
  },
  input: z.object({
    from: oneLine(250).describe('An environment such as staging, a preview’s branch, or an application’s name or id.'),
    acceptDataLoss,
    ask,
  }),

  async prepare({ from, acceptDataLoss, ask }, context) {
    const { source, release, imagesFrom, differences, notes, insists } = await readPromotion(context, from);
    const plan = await planRelease(context, 'deploy', release, { imagesFrom, acceptDataLoss });
    const unseen = release.unpushed && notPushedReason;
    const call = prepared(
      { ...plan, insists, sourceId: source.parentId ?? source.id },
      ask || differences[0] || unseen,
    );
    const images = Object.entries(release.images ?? {}).map(([service, id]) => `${service}: ${id}`);
    call.preview.details.unshift(...differences.map((value) => ({ label: 'Built differently', value })), {
      label: 'Images',
      value: [...images, ...notes].join('\n'),
    });
    const promotion: PromotionPlan = { ...call.plan, notes: [...differences, ...notes] };
    return afterRehearsal(context, { ...call, plan: promotion }, { from: source.id });
  },
  ...asDeployment,
  run: async (plan: PromotionPlan, context) => conclude(plan, context, await asDeployment.run(plan, context)),
  resume: async (plan: PromotionPlan, context) => conclude(plan, context, await asDeployment.resume(plan, context)),
});

function conclude<End extends CallEnd<unknown>>(
  { release, notes }: PromotionPlan,
  context: CallContext,
  end: End,
): End {
  const { store, application, executionId } = context;
  if (end.status !== 'succeeded') return end;
  // With no repository, the next deploy would otherwise go back to the files from before.
  if (release.source === 'files')
    reviseRecipe(
      store,
      application.id,
      { ...readRecipe(store, application.id), files: release.recipe.files },
      { call: findEvent(store, application.id, 'execution', executionId), name: 'The promotion' },
    );
  return { ...end, summary: [end.summary, ...notes].join('\n') };
}
