import type { Feature } from '../feature.ts';
import { commands } from './commands.ts';
import { handlers } from './routes.ts';

/** Backup plans, drills and restores. */
export const backupsFeature = { commands, handlers } satisfies Feature;
