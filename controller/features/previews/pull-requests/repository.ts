import { Refusal } from '../../../contract/refusal.ts';
import type { Api } from '../../../providers/api.ts';
import { markConnection, openConnection } from '../../../providers/connections.ts';
import { parseRepositoryAddress } from '../../../providers/git/address.ts';
import { repositoryAt } from '../../../providers/github/pull-requests.ts';
import type { Application } from '../../../store/applications.ts';
import type { Stores } from '../../../vault/stores.ts';
import { productionOf } from '../../projects/members.ts';

/** The application's repository on GitHub, as owner/name. It sends nothing. */
export function openRepository(
  stores: Stores,
  { name, repositoryUrl }: Application,
  signal: AbortSignal,
): { api: Api; repository: string } {
  if (!repositoryUrl)
    throw new Refusal(
      409,
      `${name} has no repository, and so no pull requests. The owner adds one in its Settings, General.`,
    );
  const api = openConnection(stores, markConnection(stores.store, 'github'), signal);
  const otherwise =
    'Hallvi cannot read its pull requests. Give the application its GitHub address, or preview a branch with /preview.';
  return { api, repository: repositoryAt(api, parseRepositoryAddress(repositoryUrl, '/').url, otherwise) };
}

export function refuseWithoutGitHub(stores: Stores, projectId: string, signal: AbortSignal): void {
  const production = productionOf(stores.store, projectId);
  if (!production)
    throw new Refusal(
      409,
      'Pull requests get previews of production, and this project has none. Make one of its applications production first.',
    );
  openRepository(stores, production, signal);
}
