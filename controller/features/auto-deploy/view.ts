import type { BranchWatch } from '../../contract/automatic-deployment.ts';
import { describeDowntime, waysToEnd } from '../../contract/downtime.ts';
import type { Application } from '../../store/applications.ts';
import { type DeploymentSettings, getDeploymentSettings, wasAttempted } from '../../store/deployment-settings.ts';
import { waitingCall } from '../conversations/attention.ts';
import { findStop } from '../downtime/stopped.ts';
import type { Backend } from '../feature.ts';
import { callOf, latestDeployments } from '../releases/queries.ts';
import { runningDeployment } from '../releases/running.ts';
import { attemptedSince } from './attempts.ts';
import { isWatched } from './watcher.ts';

export function branchWatch(backend: Backend, application: Application): BranchWatch {
  const settings = getDeploymentSettings(backend.store, application.id);
  const { mode, branch, paused, intervalSeconds, latest } = settings;
  const watching = isWatched(application, settings);
  const blocked = mode === 'automatic' && !paused ? whyBlocked(backend, application, settings) : null;
  const isIntended = blocked !== null && blocked === afterRollback(backend, application, latest);
  // Only a watched branch is checked, so any other's head is unknown.
  return { mode, branch, paused, watching, latest: watching ? latest : null, blocked, isIntended, intervalSeconds };
}

/** Why the branch's head is neither running nor on its way. */
function whyBlocked(
  backend: Backend,
  application: Application,
  { problem, latest }: DeploymentSettings,
): string | null {
  const main = { applicationId: application.id, chatId: application.mainChatId };
  if (!application.repositoryUrl) return 'This application has no repository. Add one in its settings.';
  if (problem) return problem;
  if (!application.host) return 'This application has no server yet. Choose where it runs.';
  const stop = findStop(backend.store, application.id);
  if (stop) return `${describeDowntime(stop)}, so no commit is deployed by itself. ${waysToEnd[stop.kind]}`;
  const status = backend.operator.status(main);
  if (status === 'interrupted') return 'The conversation was interrupted. Continue or stop it.';
  const running = runningDeployment(backend.store, application)?.release;
  if (!latest || latest === running?.commit) return null;
  if (waitingCall(backend, main)) return 'A call in the conversation waits for approval. Approve or decline it.';
  if (status === 'working' || !wasAttempted(backend.store, application.id, latest)) return null;
  const rolledBack = afterRollback(backend, application, latest);
  if (rolledBack) return rolledBack;
  if (running?.unpushed)
    return `Commit ${running.commit.slice(0, 7)} runs in its place, from a checkout. The next commit that is pushed replaces it, as does /deploy.`;
  return `Commit ${latest.slice(0, 7)} has had its one attempt and is not running. Push a new commit, or send /deploy.`;
}

/** Nothing, unless someone asked for a rollback, and nothing has been deployed or attempted since. */
function afterRollback({ store }: Backend, application: Application, latest: string | null): string | undefined {
  const [last] = latestDeployments(store, application.id, 1);
  if (last?.kind !== 'rollback' || last.byGuard || last.result !== 'live') return undefined;
  const { createdAt, finishedAt } = callOf(store, last);
  if (latest && attemptedSince(store, application.id, latest, finishedAt ?? createdAt)) return undefined;
  return `It was rolled back to release ${last.release.number}, which stays until the next commit or /deploy.`;
}
