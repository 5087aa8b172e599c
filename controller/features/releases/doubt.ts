/** After a deployment that ended with its server out of reach, another release may run than Hallvi last saw. */
import type { Store } from '../../store/store.ts';
import type { ReleaseContext } from './context.ts';
import { observeStack } from './inspect.ts';
import { latestDeployments, type StoredDeployment } from './queries.ts';
import { endedUnobserved } from './records.ts';

export function deploymentInDoubt(store: Store, applicationId: string): StoredDeployment | undefined {
  const [latest] = latestDeployments(store, applicationId, 1);
  return latest?.result === 'unknown' || endedUnobserved(store, applicationId) ? latest : undefined;
}

/** Asks the server if there is such a doubt. Resolves with why it could not tell. */
export async function resolveDoubt(context: ReleaseContext): Promise<string | null> {
  const { store, application, quit } = context;
  return deploymentInDoubt(store, application.id) ? (await observeStack(context, application, quit)).problem : null;
}
