import type { Feature } from '../feature.ts';
import { runChecks } from './command.ts';
import { handlers } from './routes.ts';

/** The built-in checks, their charts, and the incidents and alerts that follow from them. */
export const checksFeature = { commands: [runChecks], handlers } satisfies Feature;
