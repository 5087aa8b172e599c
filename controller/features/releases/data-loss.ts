/** A deployment that would lose data stops by itself. It goes on only when it is sent again, accepting what it found. */
import { Refusal } from '../../contract/refusal.ts';
import { type DataRisk, risksThatStopped } from '../../runtime/compose/data-risks.ts';
import type { Deployment } from '../../runtime/compose/release-scripts.ts';
import type { Application } from '../../store/applications.ts';
import { getExecution, readOutput } from '../../store/executions.ts';
import type { Store } from '../../store/store.ts';
import { latestDeployments, type StoredDeployment } from './queries.ts';
import { serverOf } from './running.ts';

export const acceptFlag = '--accept-data-loss';

type Attempt = Pick<Deployment, 'kind' | 'release' | 'upgrade'>;

/** An upgrade is stored as a deploy, so the call that made it tells the two apart. */
export function risksFoundBy(
  store: Store,
  { applicationId, executionId, result }: StoredDeployment,
  asUpgrade = false,
): DataRisk[] {
  if (result !== 'failed') return [];
  const execution = getExecution(store, applicationId, executionId);
  return (execution.tool === 'upgrade_database') === asUpgrade ? risksThatStopped(readOutput(store, execution)) : [];
}

/** What stopped the same deployment since the running one went live. Nothing can be accepted unseen. */
export function risksToAccept(
  store: Store,
  { id, host }: Application,
  { kind, release, upgrade }: Attempt,
): DataRisk[] {
  for (const earlier of latestDeployments(store, id, 50)) {
    if (earlier.result === 'live' || !host || earlier.server !== serverOf(host)) break;
    if (earlier.kind !== kind || earlier.release.commit !== release.commit) continue;
    const risks = risksFoundBy(store, earlier, Boolean(upgrade));
    if (risks.length > 0) return risks;
  }
  throw new Refusal(
    409,
    `No ${upgrade ? 'upgrade' : kind} of ${release.commit.slice(0, 7)} has stopped for its data, so there is no loss to accept. Send it without ${acceptFlag}: it stops and names any data at risk.`,
  );
}

export function requestToAccept({ kind, release: { commit, number }, upgrade }: Attempt): string {
  const argument = { deploy: ` ${commit.slice(0, 12)}`, rollback: ` ${number}`, restart: '' }[kind];
  return `/${upgrade ? `upgrade-database ${upgrade.service}` : kind}${argument} ${acceptFlag}`;
}
