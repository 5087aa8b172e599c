/** How each automatic deployment ended. */
import { limits } from '../../contract/limits.ts';
import type { DeploymentDetail, DeploymentItem } from '../../contract/releases.ts';
import { clipped } from '../../contract/text.ts';
import { findEvent } from '../../ledger/history/log.ts';
import { risksThatStopped } from '../../runtime/compose/deployment/data-risks.ts';
import { getApplication } from '../../store/applications.ts';
import { executionsOfOperation, readOutput } from '../../store/executions.ts';
import { operationAt } from '../../store/operations.ts';
import { findRequest } from '../../store/requests.ts';
import { now, type Store } from '../../store/store.ts';
import { raiseFailedDeployment } from './notice.ts';

interface Attempt {
  applicationId: string;
  commitId: string;
  requestKey: string;
}

/** Returns the way to stop. An attempt is open in the store, so one that ends across a restart is noticed too. */
export function followAttempts(store: Store, log: (message: string, error: unknown) => void): () => void {
  let pending: NodeJS.Immediate | undefined;
  function check(): void {
    pending = undefined;
    try {
      const sql =
        'SELECT * FROM automaticAttempts INDEXED BY openAttempts WHERE requestKey IS NOT NULL AND outcome IS NULL';
      for (const attempt of store.all<Attempt>(sql)) finalize(store, attempt);
    } catch (error) {
      log('The end of an automatic deployment could not be stored', error);
    }
  }
  const soon = () => {
    pending ??= setImmediate(check);
  };
  const unsubscribe = store.subscribe(({ topic }) => topic === 'conversation' && soon());
  soon();
  return () => {
    unsubscribe();
    clearImmediate(pending);
  };
}

function finalize(store: Store, { applicationId, commitId, requestKey }: Attempt): void {
  const request = findRequest(
    store,
    { applicationId, chatId: getApplication(store, applicationId).mainChatId },
    requestKey,
  );
  const operation = request?.operationSeq ? operationAt(store, request.operationSeq) : undefined;
  if (request && !request.droppedAt && (!operation || operation.status === 'open')) return;
  const [call] = operation ? executionsOfOperation(store, operation.seq, 1) : [];
  // What the owner declined or stopped, they know of.
  const hasFailed = operation?.status === 'failed' && call?.status !== 'declined';
  const began =
    call && store.get('SELECT 1 FROM deployments WHERE applicationId = ? AND executionId = ?', applicationId, call.id);
  const outcome = !hasFailed ? 'passed' : began ? 'failed' : 'refused';
  const reason = hasFailed ? (call?.summary ?? operation.failure ?? '') : null;
  store.write(() => {
    const sql =
      'UPDATE automaticAttempts SET outcome = ?, endedAt = ?, reason = ? WHERE applicationId = ? AND commitId = ?';
    store.run(sql, outcome, now(), reason, applicationId, commitId);
    if (reason === null) return;
    const wouldLoseData = call && risksThatStopped(readOutput(store, call)).length > 0;
    const ending = wouldLoseData ? 'stopped, because it would put data at risk' : began ? 'failed' : 'was refused';
    const title = `The automatic deployment of ${commitId.slice(0, 7)} ${ending}`;
    const cause = call && findEvent(store, applicationId, 'execution', call.id);
    raiseFailedDeployment(store, applicationId, title, clipped(reason, limits.findingCharacters), cause);
  });
}

/** Whether the commit's automatic attempt is still open, or ended after this time. */
export function attemptedSince(store: Store, applicationId: string, commit: string, time: string): boolean {
  const sql = `SELECT 1 FROM automaticAttempts WHERE applicationId = ? AND commitId = ?
    AND requestKey IS NOT NULL AND (endedAt IS NULL OR endedAt > ?)`;
  return store.get(sql, applicationId, commit, time) !== undefined;
}

const refused = `FROM automaticAttempts WHERE applicationId = ? AND outcome = 'refused'`;

/** Rows for the history, newest first. These never became releases. */
export function refusedDeployments(store: Store, applicationId: string, limit: number): DeploymentItem[] {
  const sql = `SELECT requestKey, commitId, endedAt ${refused} ORDER BY endedAt DESC LIMIT ?`;
  return store
    .all<Attempt & { endedAt: string }>(sql, applicationId, limit)
    .map(({ requestKey, commitId, endedAt }) => ({
      id: requestKey,
      kind: 'deploy',
      release: 0,
      commit: commitId,
      branch: null,
      subject: 'Refused before it began',
      refused: true,
      status: 'failed',
      current: false,
      canRollBackTo: false,
      startedAt: endedAt,
      finishedAt: endedAt,
    }));
}

export function refusalDetail(store: Store, applicationId: string, id: string): DeploymentDetail | undefined {
  const row = store.get<{ reason: string }>(`SELECT reason ${refused} AND requestKey = ?`, applicationId, id);
  return row && { summary: row.reason, steps: [] };
}
