/** Where a pull request's preview has got to. It is worked out from the store, so a restart loses nothing. */
import { domainUrl, mainDomain } from '../../../contract/sites.ts';
import type { CallStatus } from '../../../contract/wire.ts';
import { type Application, getApplication } from '../../../store/applications.ts';
import { executionsOfOperation } from '../../../store/executions.ts';
import { operationAt } from '../../../store/operations.ts';
import { findRequest } from '../../../store/requests.ts';
import type { Store } from '../../../store/store.ts';
import { siteOf } from '../../domains/queries.ts';
import { isProduction, previewSettingsOf } from '../../projects/members.ts';
import { callOf } from '../../releases/queries.ts';
import { runningDeployment } from '../../releases/running.ts';
import { livePreviews } from '../plan.ts';
import type { Preview } from '../queries.ts';
import type { Attempt, Followed } from './queries.ts';
import { pullRequestRef } from './refs.ts';

type Stage =
  | 'queued'
  | 'no-room'
  | 'fork'
  | 'awaiting-approval'
  | 'building'
  | 'ready'
  | 'failed'
  | 'declined'
  | 'by-hand'
  | 'ended'
  | 'turned-off'
  | 'closed'
  | 'merged';

export interface Status {
  pull: Followed;
  stage: Stage;
  /** The commit that the stage is about. While a call is under way, the head may be newer. */
  commit: string;
  /** The preview under the pull request's own ref. */
  own?: Preview;
  /** What can be visited now, in that or in a preview that was started by hand. */
  running?: { commit: string; publicUrl?: string };
  /** Nothing is left to do for it but its last comment. */
  isOver: boolean;
}

export const previewsPullRequests = (store: Store, application: Application): boolean =>
  isProduction(application) && previewSettingsOf(store, application).pullRequests;

export function statusesOf(store: Store, application: Application, pulls: Followed[]): Status[] {
  const previews = livePreviews(store, application.projectId);
  const hasRoom = previews.length < previewSettingsOf(store, application).count;
  const isOn = previewsPullRequests(store, application);

  return pulls.map((pull) => {
    const { attempt, state, commit } = pull;
    const own = previews.find(
      ({ parentId, ref }) => parentId === application.id && ref === pullRequestRef(pull.number),
    );
    // Hallvi's own requests never ask for data, so a preview that has some was started by hand.
    const byHand = own
      ? getApplication(store, own.applicationId).filledFrom && own
      : previews.find(({ ref }) => ref === pull.branch);
    const running = runningIn(store, own ?? byHand);
    const call = attempt && callStatusOf(store, application, attempt);
    const isUnderWay = call === 'running' || call === 'awaiting-approval';

    function stage(): Stage {
      if (state !== 'open') return state;
      if (isUnderWay) return call === 'running' ? 'building' : call;
      if (byHand) return 'by-hand';
      if (attempt?.commit === commit) {
        if (own && running?.commit === commit) return 'ready';
        return call === 'succeeded' ? 'ended' : call === 'declined' ? 'declined' : 'failed';
      }
      if (!isOn) return 'turned-off';
      if (pull.fork) return 'fork';
      return own || hasRoom ? 'queued' : 'no-room';
    }
    const isOver = (state !== 'open' || !isOn) && !own && !isUnderWay;
    return {
      pull,
      stage: isOver && stage() === 'by-hand' ? 'turned-off' : stage(),
      commit: attempt && isUnderWay ? attempt.commit : commit,
      own,
      running: isOver || state !== 'open' ? undefined : running,
      isOver,
    };
  });
}

function runningIn(store: Store, preview: Preview | null | undefined): Status['running'] {
  if (preview?.state !== 'ready') return undefined;
  const application = getApplication(store, preview.applicationId);
  const commit = runningDeployment(store, application)?.release.commit;
  const domain = mainDomain(siteOf(store, application).domains);
  return commit ? { commit, publicUrl: domain && domainUrl(domain) } : undefined;
}

function callStatusOf(store: Store, application: Application, { requestKey, executionId }: Attempt): CallStatus {
  if (executionId) return callOf(store, { executionId }).status;
  if (!requestKey) return 'succeeded';
  const request = findRequest(store, { applicationId: application.id, chatId: application.mainChatId }, requestKey);
  if (!request || request.droppedAt) return 'declined';
  if (request.operationSeq === null) return 'running';
  const [call] = executionsOfOperation(store, request.operationSeq, 1);
  return call?.status ?? (operationAt(store, request.operationSeq).status === 'open' ? 'running' : 'failed');
}
