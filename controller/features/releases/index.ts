import type { Feature } from '../feature.ts';
import { deploy, restart, rollback, saveRecipeCommand } from './commands.ts';
import { handlers } from './routes.ts';

/** Deploying, rolling back and restarting, and the private link. */
export const releasesFeature = { commands: [deploy, rollback, restart, saveRecipeCommand], handlers } satisfies Feature;
