import type { Feature } from '../feature.ts';
import { leaveLostServer } from './leave-command.ts';
import { publishAgain } from './publish-command.ts';
import { recover } from './recover-command.ts';

/** Bringing an application up on another server, once its own is gone. */
export const recoveryFeature = { commands: [recover, leaveLostServer, publishAgain], handlers: [] } satisfies Feature;
