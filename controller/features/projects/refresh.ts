import { z } from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { type CallContext, type CommandContext, gatedCommand, type PreparedCall } from '../../operator/command.ts';
import { asksUnlessBypass } from '../../operator/gate.ts';
import { applicationEnvironment } from '../../vault/environment.ts';
import { refuseWhileStopped } from '../downtime/stopped.ts';
import { asDeployment, callEnd, prepared } from '../releases/as-deployment.ts';
import { type DeploymentPlan, planRelease } from '../releases/plan.ts';
import type { Conclusion } from '../releases/run/conclusion.ts';
import { resumeDeployment, runDeployment } from '../releases/run/deployment.ts';
import { hostOf, runningDeployment } from '../releases/running.ts';
import { nextNumber, readRelease } from '../releases/source/next-release.ts';
import { beginFill, endFill, type Filling, prepareFill } from './fill.ts';
import { isProduction, productionOf } from './members.ts';
import { idsOf, readRunningImages } from './running-images.ts';

type RefreshPlan = DeploymentPlan & { filling: Filling };

export const refresh = gatedCommand({
  name: 'refresh',
  description:
    'Replace the data of this environment, such as staging, with production’s newest backup, scrubbed, and migrate it. It then has no route out unless the owner allows one. Production can never be refreshed.',
  slash: { words: '/refresh', help: 'Replace this environment’s data with production’s newest backup' },
  input: z.object({}),
  prepare: (_input, context) => prepare(context),
  ...asDeployment,
  rules: asksUnlessBypass('The data of this environment would be replaced.'),
  async run(plan: RefreshPlan, context) {
    refuseProduction(context);
    beginFill(context.store, context.application.id, plan.filling);
    // The passwords of its databases are set as those are made again.
    return conclude(plan, context, await runDeployment(plan, context, async () => {}));
  },
  resume: async (plan: RefreshPlan, context) => conclude(plan, context, await resumeDeployment(plan, context)),
});

function refuseProduction({ application }: CommandContext): void {
  if (isProduction(application))
    throw new Refusal(
      409,
      'Data never flows towards production. Send /refresh to another environment of the project, such as staging.',
    );
}

async function prepare(context: CommandContext): Promise<PreparedCall<RefreshPlan>> {
  const { store, application } = context;
  refuseProduction(context);
  refuseWhileStopped(store, application.id, 'A refresh needs');
  const production = productionOf(store, application.projectId);
  if (!production) throw new Refusal(409, 'The project has no production, whose backup this would take.');
  const host = hostOf(application);
  const release = await nextRelease(context);
  const { values } = applicationEnvironment(context, release.recipe);
  const target = { host, recipe: release.recipe, filledFrom: application.filledFrom, values };
  const { fill, filling, details, insists } = await prepareFill({ ...context, application: production }, target);

  const call = prepared(await planRelease(context, 'deploy', release, { fill }), undefined);
  const { preview, plan } = call;
  const kept = plan.backsUp ? 'It is backed up first.' : 'It has no backup plan, so nothing keeps it.';
  preview.intent = `Replace the data of ${application.name} with the newest backup of ${production.name}`;
  preview.details.unshift(...details);
  if (plan.replaces)
    preview.risks.unshift({
      kind: 'destroys-data',
      text: `All that ${application.name} has stored is replaced. ${kept}`,
    });
  return { ...call, plan: { ...plan, filling }, insists };
}

/** The running release again, so that its migration runs on the new data. With none, the head of its branch. */
async function nextRelease(context: CommandContext) {
  if (!runningDeployment(context.store, context.application)) return (await readRelease(context, {})).release;
  const { release, images } = await readRunningImages(context);
  const own = idsOf(images.filter(({ isOwn }) => isOwn));
  return { ...release, number: nextNumber(context), images: own, promotedFrom: undefined };
}

async function conclude(plan: RefreshPlan, context: CallContext, conclusion: Conclusion) {
  endFill(context.store, context.application.id, plan, plan.filling, conclusion);
  const end = await callEnd(plan, context, conclusion);
  const sealed = plan.confinement?.sealed ? ', and has no route out' : '';
  const filled = `It has the data of the newest backup of ${plan.filling.from.application}${sealed}.`;
  return conclusion.result === 'live' ? { ...end, summary: `${filled} ${end.summary}` } : end;
}
