import type { DeploymentResult } from '../../../contract/releases.ts';
import { findEvent, logEvent, outcomeOf } from '../../../ledger/history/log.ts';
import type { Store } from '../../../store/store.ts';
import { endFailedDeployment } from '../../auto-deploy/notice.ts';
import { findDeployment, findGuarded, saveResult } from '../queries.ts';
import { describeRelease } from '../running.ts';

const kinds = { deploy: 'The deployment of', rollback: 'The rollback to', restart: 'The restart of' };
const results = { live: 'went live', failed: 'failed', stopped: 'was stopped', unknown: 'has an unknown result' };

/** Stores how a deployment ended, with its event. */
export function recordResult(store: Store, applicationId: string, id: string, result: DeploymentResult): void {
  store.write(() => {
    const deployment = findDeployment(store, applicationId, id);
    if (!deployment || deployment.result === result) return;
    saveResult(store, applicationId, id, result);
    const call = findEvent(store, applicationId, 'execution', deployment.executionId);
    const guarded = deployment.byGuard && findGuarded(store, applicationId, { rollbackId: id });
    logEvent(store, applicationId, {
      ...outcomeOf(call),
      topic: 'release',
      subject: deployment.executionId,
      summary: `${guarded ? 'The server’s rollback to' : kinds[deployment.kind]} ${describeRelease(deployment.release)} ${results[result]}.`,
      causes: [call, deployment.byGuard && findEvent(store, applicationId, 'guard', guarded?.id ?? '')],
    });
    if (result === 'live') endFailedDeployment(store, applicationId);
  });
}
