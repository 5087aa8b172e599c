import type { Feature } from '../feature.ts';
import { handlers } from './routes.ts';

/** Signing in, the secrets key, the desktop app and Hallvi’s own log. */
export const settingsFeature = { commands: [], handlers } satisfies Feature;
