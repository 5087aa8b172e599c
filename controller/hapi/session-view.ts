/** A session as the tools give it. */
import { pendingApprovals, type Session } from './hub/sessions.ts';
import { firstWithin } from './sizes.ts';

export interface SessionView {
  id: string;
  model: unknown;
  flavor: string | null;
  title: string | null;
  active: boolean;
  thinking: boolean | null;
  permission_mode: string | null;
  updated_at: number | null;
  machine_id: string | null;
  workspace: string | null;
  capabilities: Record<string, unknown> | null;
  superseded_by: string | null;
  controlled_by_user: boolean | null;
  pending_requests: Record<string, unknown>;
  pending_request_count: number | null;
  completed_requests: Record<string, unknown>;
  todos: unknown;
}

export function sessionView(session: Session): SessionView {
  const { id, active, metadata, agentState } = session;
  return {
    id,
    model: session.model ?? null,
    flavor: metadata?.flavor ?? null,
    title: titleOf(session),
    active,
    thinking: session.thinking ?? null,
    permission_mode: session.permissionMode ?? null,
    updated_at: session.updatedAt ?? null,
    machine_id: metadata?.machineId ?? null,
    workspace: metadata?.path ?? null,
    capabilities: metadata?.capabilities ?? null,
    superseded_by: metadata?.supersededBySessionId ?? null,
    controlled_by_user: agentState?.controlledByUser ?? null,
    pending_requests: agentState?.requests ?? {},
    pending_request_count: pendingApprovals(session),
    completed_requests: agentState?.completedRequests ?? {},
    todos: session.todos ?? null,
  };
}

function titleOf({ metadata }: Session): string | null {
  return metadata?.name || metadata?.summary?.text || null;
}

/** Answered approvals pile up for as long as a session lives, so only the newest are given. */
export function boundedView(view: SessionView): SessionView {
  const newestFirst = Object.entries(view.completed_requests).reverse();
  const completed_requests = Object.fromEntries(firstWithin(newestFirst, 16_000).reverse());
  const omitted = newestFirst.length - Object.keys(completed_requests).length;
  return { ...view, completed_requests, ...(omitted > 0 && { completed_requests_omitted: omitted }) };
}
