import type { Feature } from '../feature.ts';
import { handlers } from './routes.ts';

/** The owner’s shell on a server. */
export const terminalFeature = { commands: [], handlers } satisfies Feature;
