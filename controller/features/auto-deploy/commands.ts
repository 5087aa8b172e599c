import { z } from 'zod';
import { branchName, deploymentSettingsInput } from '../../contract/automatic-deployment.ts';
import { showCard, withdrawCards } from '../../operator/cards.ts';
import { openCommand } from '../../operator/command.ts';
import { reason } from '../../operator/fields.ts';
import { changeDeploymentSettings, getDeploymentSettings } from '../../store/deployment-settings.ts';
import { describeSettings, resolveChange } from './settings.ts';

export const deploymentSettings = openCommand({
  name: 'deployment_settings',
  description:
    'Read or change how the application is deployed: automatically on each new commit of a branch or on request, which branch, and whether watching is paused. Change only what you were asked to; otherwise use ask_how_to_deploy.',
  input: deploymentSettingsInput.omit({ intervalSeconds: true }).extend({ branch: branchName.optional() }),
  intent: (input) => `${Object.keys(input).length > 0 ? 'Change' : 'Read'} how the application is deployed`,

  async run(input, context) {
    const { store, application, stop, quit } = context;
    const change = await resolveChange(context, application, input, AbortSignal.any([stop, quit]));
    store.write(() => {
      changeDeploymentSettings(store, application.id, change);
      if (input.mode) withdrawCards(store, application.id, { kind: 'deployment' });
    });
    const settings = getDeploymentSettings(store, application.id);
    return { status: 'succeeded', summary: `${describeSettings(settings)} ${settings.problem ?? ''}`.trim() };
  },
});

export const askHowToDeploy = openCommand({
  name: 'ask_how_to_deploy',
  description:
    'Show the owner a card on which they choose the branch, and whether its new commits are deployed automatically.',
  input: z.object({ reason }),
  intent: () => 'Ask how the application is deployed',
  run: ({ reason }, context) => showCard(context, { kind: 'deployment' }, reason),
});
