import type { Feature } from '../feature.ts';
import { handlers } from './routes.ts';
import { applicationStatus } from './status-command.ts';

/** Adding, changing and removing applications, and what is known of each. */
export const applicationsFeature = { commands: [applicationStatus], handlers } satisfies Feature;
