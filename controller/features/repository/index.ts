import type { Feature } from '../feature.ts';
import { repositoryBash } from './bash-command.ts';
import { repositoryEdit, repositoryReset, repositoryWrite } from './change-commands.ts';
import { pullRequest } from './pull-request.ts';
import { repositoryList, repositoryRead, repositorySearch } from './read-commands.ts';
import { handlers } from './routes.ts';

/** Access to the repository, Pi’s checkout of it, and pull requests. */
export const repositoryFeature = {
  commands: [
    repositoryList,
    repositoryRead,
    repositorySearch,
    repositoryBash,
    repositoryWrite,
    repositoryEdit,
    repositoryReset,
    pullRequest,
  ],
  handlers,
} satisfies Feature;
