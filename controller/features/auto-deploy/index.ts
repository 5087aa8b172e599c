import type { Feature } from '../feature.ts';
import { askHowToDeploy, deploymentSettings } from './commands.ts';
import { handlers } from './routes.ts';

/** Deploying each new commit of a branch. */
export const autoDeployFeature = { commands: [askHowToDeploy, deploymentSettings], handlers } satisfies Feature;
