import type { Feature } from '../feature.ts';
import { readLogs } from './command.ts';
import { handlers } from './routes.ts';

/** What the containers print. */
export const logsFeature = { commands: [readLogs], handlers } satisfies Feature;
