/** A deployment that would lose data stops by itself. It goes on only when it is sent again, accepting what it found. */
import { Refusal } from '../../contract/refusal.ts';
import type { DeploymentKind } from '../../contract/releases.ts';
import { type DataRisk, risksThatStopped } from '../../runtime/compose/data-risks.ts';
import type { Release } from '../../runtime/compose/release.ts';
import type { Application } from '../../store/applications.ts';
import { getExecution, readOutput } from '../../store/executions.ts';
import type { Store } from '../../store/store.ts';
import { latestDeployments, type StoredDeployment } from './queries.ts';
import { serverOf } from './running.ts';

export const acceptFlag = '--accept-data-loss';

export function risksFoundBy(store: Store, { applicationId, executionId, result }: StoredDeployment): DataRisk[] {
  return result === 'failed'
    ? risksThatStopped(readOutput(store, getExecution(store, applicationId, executionId)))
    : [];
}

/** What stopped the same deployment since the running one went live. Nothing can be accepted unseen. */
export function risksToAccept(
  store: Store,
  { id, host }: Application,
  kind: DeploymentKind,
  release: Release,
): DataRisk[] {
  for (const earlier of latestDeployments(store, id, 50)) {
    if (earlier.result === 'live' || !host || earlier.server !== serverOf(host)) break;
    const risks =
      earlier.kind === kind && earlier.release.commit === release.commit ? risksFoundBy(store, earlier) : [];
    if (risks.length > 0) return risks;
  }
  throw new Refusal(
    409,
    `No ${kind} of ${release.commit.slice(0, 7)} has stopped for its data, so there is no loss to accept. Send it without ${acceptFlag}: it stops and names any data at risk.`,
  );
}

export function requestToAccept(kind: DeploymentKind, { commit, number }: Release): string {
  const argument = { deploy: ` ${commit.slice(0, 12)}`, rollback: ` ${number}`, restart: '' }[kind];
  return `/${kind}${argument} ${acceptFlag}`;
}
