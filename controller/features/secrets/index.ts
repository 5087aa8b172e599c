import type { Feature } from '../feature.ts';
import { askForSecret, generateSecretCommand } from './commands.ts';
import { rotate } from './rotate.ts';
import { handlers } from './routes.ts';

/** An application’s secrets. */
export const secretsFeature = { commands: [askForSecret, generateSecretCommand, rotate], handlers } satisfies Feature;
