/** A deployment that would lose data stops by itself. It goes on only when it is sent again, accepting what it found. */
import { Refusal } from '../../contract/refusal.ts';
import { type DataRisk, risksThatStopped } from '../../runtime/compose/deployment/data-risks.ts';
import type { Deployment } from '../../runtime/compose/deployment/scripts.ts';
import type { Scale } from '../../runtime/runtime.ts';
import type { Application } from '../../store/applications.ts';
import { readOutput } from '../../store/executions.ts';
import type { Store } from '../../store/store.ts';
import { writeScale } from '../cluster/describe.ts';
import { callOf, latestDeployments, type StoredDeployment } from './queries.ts';
import { serverOf } from './running.ts';

export const acceptFlag = '--accept-data-loss';
export const withoutBackupFlag = '--no-backup';

type Attempt = Pick<Deployment, 'kind' | 'release' | 'upgrade' | 'updates' | 'adopts' | 'backsUp'> & {
  rescales?: Scale;
};

const storedAsDeploys = ['upgrade_database', 'update_images', 'adopt'] as const;

/** An upgrade, an update or an adoption is stored as a deploy, so the call that made it tells them apart. */
export function risksFoundBy(
  store: Store,
  deployment: StoredDeployment,
  tool?: (typeof storedAsDeploys)[number],
): DataRisk[] {
  if (deployment.result !== 'failed') return [];
  const execution = callOf(store, deployment);
  return storedAsDeploys.find((name) => name === execution.tool) === tool
    ? risksThatStopped(readOutput(store, execution))
    : [];
}

/** The risks that stopped the last attempt at this deployment. Only risks that have been shown can be accepted. */
export function risksToAccept(
  store: Store,
  { id, host }: Application,
  { kind, release, upgrade, updates, adopts }: Attempt,
): DataRisk[] {
  const tool = upgrade ? 'upgrade_database' : adopts ? 'adopt' : updates && 'update_images';
  for (const earlier of latestDeployments(store, id, 50)) {
    if (earlier.result === 'live' || !host || earlier.server !== serverOf(host)) break;
    if (earlier.kind !== kind || earlier.release.commit !== release.commit) continue;
    const risks = risksFoundBy(store, earlier, tool);
    if (risks.length > 0) return risks;
  }
  const what = upgrade ? 'upgrade' : updates ? 'update' : kind;
  throw new Refusal(
    409,
    `No ${adopts ? `adoption of ${adopts}` : `${what} of ${release.commit.slice(0, 7)}`} has stopped for its data, so there is no loss to accept. Send it without ${acceptFlag}: it stops and names any data at risk.`,
  );
}

export function requestToAccept({
  kind,
  release: { commit, number, promotedFrom },
  upgrade,
  updates,
  adopts,
  backsUp,
  rescales,
}: Attempt): string {
  if (rescales) return `/scale ${writeScale(rescales)} ${acceptFlag}`;
  if (adopts) return `/adopt ${adopts} ${acceptFlag}`;
  if (promotedFrom && kind === 'deploy') return `/promote ${promotedFrom} ${acceptFlag}`;
  if (updates)
    return ['/update-images', ...updates, ...(backsUp === false ? [withoutBackupFlag] : []), acceptFlag].join(' ');
  const argument = { deploy: ` ${commit.slice(0, 12)}`, rollback: ` ${number}`, restart: '' }[kind];
  return `/${upgrade ? `upgrade-database ${upgrade.service}` : kind}${argument} ${acceptFlag}`;
}
