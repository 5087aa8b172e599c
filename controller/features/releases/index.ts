import type { Feature } from '../feature.ts';
import { deploy, restart, rollback, upgradeDatabase } from './commands.ts';
import { dryRun } from './dry-run.ts';
import { saveRecipeCommand } from './recipe/command.ts';
import { handlers } from './routes.ts';

/** Deploying, rolling back, restarting and upgrading a database, and the private link. */
export const releasesFeature = {
  commands: [deploy, dryRun, rollback, restart, upgradeDatabase, saveRecipeCommand],
  handlers,
} satisfies Feature;
