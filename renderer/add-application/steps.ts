import type { OwnerApplication } from '../../controller/contract/owner.ts';
import { setupRoutes } from '../../controller/contract/routes/setup.ts';
import type { Setup } from '../../controller/contract/setup.ts';
import type { CommandInputs } from '../../controller/features/index.ts';
import { queryClient, queryOf } from '../api/queries.ts';
import { sendCommand } from '../api/send-command.ts';

export const steps = { what: 'What', where: 'Where', review: 'Review', deploy: 'Deploy', next: 'Next steps' };
export type Step = keyof typeof steps;

export interface StepProps {
  application: OwnerApplication;
  setup: Setup;
  go(step: Step): void;
}

/** Without a step, it opens at the first that is still to do. */
export const setupPath = (applicationId: string, step?: Step): string =>
  `/applications/new/${applicationId}${step ? `?step=${step}` : ''}`;

/** The steps that the owner can open now. The last is how far the application has come. */
export function openSteps({ isReleased, host }: OwnerApplication, { releaseRequest }: Setup): Step[] {
  if (isReleased) return releaseRequest ? ['deploy', 'next'] : ['next'];
  return releaseRequest && host ? ['what', 'where', 'review', 'deploy'] : ['what', 'where', 'review'];
}

/** Resolves once the next step will see what was just saved or sent. */
export async function readSetup(applicationId: string): Promise<void> {
  const query = queryOf(setupRoutes.read, { applicationId });
  await queryClient.cancelQueries(query);
  await queryClient.fetchQuery(query);
}

export async function sendFromStep<Name extends keyof CommandInputs>(
  { application, setup }: StepProps,
  command: Name,
  input: CommandInputs[Name],
): Promise<void> {
  await sendCommand(application, command, input, setup.nextRequestKey);
  await readSetup(application.id);
}

/** Whether the owner means to adopt what already runs. Nothing that is stored says so until that is done. */
export const adoptsDraft = (applicationId: string): string => `${applicationId} adopts`;

/** It asks in every mode but Bypass, so that the owner sees what a release does before one goes by itself. */
export const deployFirst = (step: StepProps): Promise<void> =>
  sendFromStep(step, 'deploy', { ask: 'It is this application’s first release.' });
