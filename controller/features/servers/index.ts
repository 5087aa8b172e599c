import type { Feature } from '../feature.ts';
import { handlers } from './routes.ts';
import { serverBash } from './run-command.ts';
import { askWhereToRun, connectServer, installDocker, readHostKey } from './setup-commands.ts';

/** Connecting a server, setting Docker up on it, and running a command there. */
export const serversFeature = {
  commands: [serverBash, askWhereToRun, readHostKey, connectServer, installDocker],
  handlers,
} satisfies Feature;
