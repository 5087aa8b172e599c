/** Whether a new release is guarded, and whether the server may roll it back by itself. */
import { limits } from '../../contract/limits.ts';
import { type Deployment, keptReleases } from '../../runtime/compose/deployment/scripts.ts';
import { needsResident } from '../../runtime/compose/resident/files.ts';
import type { Application } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { lastObserved, runningDeployment } from '../releases/running.ts';
import { observedResident } from '../resident/queries.ts';

export interface GuardTerms {
  seconds: number;
  rollsBack: boolean;
  whyNoRollback?: string;
}

/** Without `guard` in its recipe, a release is guarded wherever the resident works for it anyway, and only alerts. */
export function guardTerms(store: Store, application: Application, deployment: Deployment): GuardTerms | undefined {
  const { kind, release } = deployment;
  const { seconds = limits.guardSeconds, rollback = false } = release.recipe.guard ?? {};
  const running = runningDeployment(store, application)?.release;
  const hasResident = needsResident(release.recipe) || observedResident(store, application)?.isRunning;
  if (kind !== 'deploy' || !running || deployment.endsDowntime || seconds === 0 || !hasResident) return undefined;
  if (!rollback) return { seconds, rollsBack: false };

  const newer = (lastObserved(store, application)?.kept ?? []).filter((number) => number > running.number);
  const whyNoRollback =
    mayMigrate(deployment) ??
    (newer.length >= keptReleases - 1 ? `the server will no longer keep release ${running.number}` : undefined);
  return { seconds, rollsBack: !whyNoRollback, whyNoRollback };
}

/** The old code might damage data that has been migrated. */
function mayMigrate({ release: { recipe, source }, upgrade, updates, accepted }: Deployment): string | undefined {
  if (recipe.migrate || upgrade) return 'this release migrates data';
  if (recipe.hasOneShots) return 'this release has a one-shot service, which may migrate data';
  if (accepted?.length) return 'this release moves or drops data';
  return updates || source ? 'a stock image may migrate its data as it starts' : undefined;
}
