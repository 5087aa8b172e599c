import { z } from 'zod';
import type { ComposeProject } from '../../contract/adoption.ts';
import { counted } from '../../contract/text.ts';
import { findEvent } from '../../ledger/history/log.ts';
import { type CallContext, gatedCommand, openCommand } from '../../operator/command.ts';
import { asksUnlessBypass } from '../../operator/gate.ts';
import { stackPath } from '../../runtime/compose/names.ts';
import { keepResticPassword } from '../backups/keys.ts';
import { updateAddress } from '../domains/left-sites.ts';
import { saveSite } from '../domains/queries.ts';
import { callEnd, deploymentResult } from '../releases/as-deployment.ts';
import { acceptFlag } from '../releases/data-loss.ts';
import { acceptDataLoss } from '../releases/inputs.ts';
import { renameStack } from '../releases/queries.ts';
import { reviseRecipe } from '../releases/recipe/save.ts';
import { cleanUpDeployment, watchInterruptedDeployment } from '../releases/run/aftermath.ts';
import type { Conclusion } from '../releases/run/conclusion.ts';
import { resumeDeployment, runDeployment } from '../releases/run/deployment.ts';
import { serverOf } from '../releases/running.ts';
import { storeValue } from '../variables/store-values.ts';
import { type AdoptionPlan, planAdoption } from './plan.ts';
import { previewAdoption } from './preview.ts';
import { describeProject, projectsOn, refuseIfTaken } from './projects.ts';

const noCopyFlag = '--no-copy';

export const listComposeProjects = openCommand({
  name: 'list_compose_projects',
  description: 'The Compose projects that have containers on the server, and which of them could be adopted.',
  onlyReads: true,
  slash: { words: '/adopt', help: 'List the Compose projects on the server, or name one to take it over' },
  input: z.object({}),
  result: z.object({ projects: z.array(z.custom<ComposeProject>()) }),
  intent: () => 'List the Compose projects on the server',

  async run(_input, context) {
    const projects = await projectsOn(context, AbortSignal.any([context.stop, context.quit]));
    const free = projects.find(({ application }) => !application);
    const output = projects.map((project) => `${describeProject(project)}\n`).join('');
    const summary = [
      `The server has ${counted(projects.length, 'Compose project')}.`,
      ...projects.slice(0, 12).map((project) => `- ${describeProject(project)}`),
      ...(free ? [`\nTo take one over, name it, as in: /adopt ${free.name}`] : []),
    ].join('\n');
    return { status: 'succeeded', summary, output, result: { projects }, ownFields: ['name'] };
  },
});

export const adopt = gatedCommand({
  name: 'adopt',
  description:
    'Take over a Compose project that already runs on the server, as this application’s first release. It imports the environment, stops the project, takes a safety copy, and starts it on the same volumes and ports. If that fails, the old containers run again. Never deploy beside such a project or stop it yourself.',
  rules: asksUnlessBypass('It stops a running stack, and takes over its data.'),
  disrupts: true,
  releases: true,
  printsProgress: true,
  usesSettings: ['recipe'],
  slash: {
    words: '/adopt',
    help: 'Take over a Compose project that runs on the server',
    parse(text) {
      const words = text.split(/\s+/);
      const [project, ...more] = words.filter((word) => word !== acceptFlag && word !== noCopyFlag);
      const [acceptDataLoss, noCopy] = [acceptFlag, noCopyFlag].map((flag) => words.includes(flag) || undefined);
      return project && more.length === 0 ? { project, acceptDataLoss, noCopy } : undefined;
    },
    usage: 'Write /adopt alone to list the Compose projects on the server, or with the name of one, as in: /adopt shop',
    argument: ({ project, acceptDataLoss, noCopy }) =>
      [project, acceptDataLoss && acceptFlag, noCopy && noCopyFlag].filter(Boolean).join(' '),
  },
  input: z.object({
    project: z.string().regex(/^\w[\w.-]{0,127}$/, 'Give the name of a Compose project, as /adopt lists it'),
    acceptDataLoss,
    noCopy: z.boolean().optional().describe('Only if the owner said to go without the safety copy.'),
  }),
  result: deploymentResult,

  async prepare({ project, ...options }, context) {
    const { plan, findings } = await planAdoption(context, project, options);
    return { plan, preview: previewAdoption(plan, findings) };
  },

  async run(plan, context) {
    refuseIfTaken(context, plan.project);
    // First, so that its secrets are hidden in the job's output.
    storeImported(plan, context);
    return conclude(plan, context, await runDeployment(plan.deployment, context));
  },

  resume: async (plan, context) => conclude(plan, context, await resumeDeployment(plan.deployment, context)),
  whileInterrupted: (plan, context) => watchInterruptedDeployment(plan.deployment, context),
  cleanUp: (plan, context) => cleanUpDeployment(plan.deployment, context),
});

function storeImported({ values, recipe, site, resticPassword, deployment }: AdoptionPlan, context: CallContext): void {
  const { store, vault, application, executionId } = context;
  store.write(() => {
    for (const value of values) storeValue(context, value);
    const call = findEvent(store, application.id, 'execution', executionId);
    reviseRecipe(store, application.id, recipe, { call, name: 'The adoption' });
    renameStack(store, application.id, deployment.stack);
    if (resticPassword) keepResticPassword(vault, application.id, resticPassword);
    if (!site) return;
    saveSite(store, {
      ...site,
      server: serverOf(deployment.host),
      stack: deployment.stack,
      applicationId: application.id,
    });
    updateAddress(store, application.id);
  });
  vault.showVariables();
}

async function conclude(plan: AdoptionPlan, context: CallContext, conclusion: Conclusion) {
  const { project, deployment, takesCopy } = plan;
  const end = await callEnd(deployment, context, conclusion);
  if (conclusion.result === 'live') {
    const copy = `The safety copy is in ~/${stackPath(deployment.stack)}/safety-copies/release-${deployment.release.number}. Remove it once you are sure.`;
    const backups =
      plan.resticPassword &&
      'The server still takes its backups. To see and restore them here, make a plan with the same destination.';
    const differences =
      plan.differences.length > 0
        ? ['The plan named these differences:', ...plan.differences.map((it) => `- ${it}`)]
        : [];
    const folders = plan.usesFolder && `It still mounts files from ${plan.usesFolder}, so keep that folder.`;
    return {
      ...end,
      summary: [
        end.summary,
        takesCopy && copy,
        folders,
        plan.folderWarning,
        plan.backupWarning,
        backups,
        ...differences,
      ]
        .filter(Boolean)
        .join('\n'),
    };
  }
  const projects = await projectsOn(context, context.quit).catch(() => undefined);
  context.quit.throwIfAborted();
  const found = projects?.find(({ name }) => name === project);
  const state = found && `${project} has ${found.running} of its ${counted(found.containers, 'container')} running.`;
  const [headline, ...rest] = end.summary.split('\n');
  return { ...end, summary: [[headline, state].filter(Boolean).join(' '), ...rest].join('\n') };
}
