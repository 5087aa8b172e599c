import type { Feature } from '../feature.ts';
import { readVariables } from './commands.ts';
import { handlers } from './routes.ts';

/** An application’s plain settings, and the import that tells them from its secrets. */
export const variablesFeature = { commands: [readVariables], handlers } satisfies Feature;
