import type { Handoff, HandoffItem, HandoffNeed, WaitingHandoff } from '../../contract/handoffs.ts';
import type { Run } from '../../operator/command.ts';
import { getExecution } from '../../store/executions.ts';
import { hubConnection } from './connection.ts';
import { openHandoffs } from './queries.ts';

type Needs = Pick<Run, 'store' | 'operator'>;

export function handoffItem(backend: Needs, handoff: Handoff): HandoffItem {
  const call = getExecution(backend.store, handoff.applicationId, handoff.executionId);
  const sending = call.finishedAt === null && backend.operator.status(call) === 'working';
  // Without its Hub the session is not inspected, so its last activity must not be shown as current.
  const problem = hubNotConnected(backend, handoff);
  const sighting = problem && handoff.sighting ? { ...handoff.sighting, activity: null, problem } : handoff.sighting;
  return { ...handoff, sighting, sending, need: sending || handoff.decision ? null : needOf(handoff, !problem) };
}

export function waitingHandoffs(backend: Needs, applicationId: string): WaitingHandoff[] {
  return openHandoffs(backend.store, applicationId).flatMap((handoff) => {
    const { id, title, need, sighting, createdAt } = handoffItem(backend, handoff);
    return need ? [{ id, title, need, since: sighting?.known?.since ?? createdAt }] : [];
  });
}

export function hubNotConnected({ store }: Pick<Run, 'store'>, { recipient }: Handoff): string | undefined {
  if (!recipient || recipient.hubUrl === hubConnection(store)?.url) return undefined;
  return `Its Hub, ${recipient.hubUrl}, is not connected. Connect it in Settings, under HAPI.`;
}

function needOf({ delivery, sighting }: Handoff, isFollowed: boolean): HandoffNeed | null {
  if (delivery === 'by-hand' || delivery === 'not-sent' || delivery === 'unknown') return delivery;
  const activity = sighting?.known?.activity;
  // An agent that has not been given the text yet is idle too.
  if (activity === 'ended' || activity === 'gone' || (activity === 'idle' && delivery === 'delivered'))
    return 'stopped';
  if (!isFollowed) return 'unfollowed';
  return activity === 'asking' ? 'asking' : null;
}
