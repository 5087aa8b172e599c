import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { HapiFailure } from '../failure.ts';
import { sessionRoute } from './address.ts';
import type { Hub } from './client.ts';
import { readReply } from './exchange.ts';

const text = z.string().nullish();
const byId = z.record(z.string(), z.unknown()).nullish();

const sessionShape = z.object({
  id: z.string(),
  active: z.boolean(),
  thinking: z.boolean().nullish(),
  updatedAt: z.number().nullish(),
  model: z.unknown().optional(),
  permissionMode: text,
  todos: z.unknown().optional(),
  /** Only in the rows of a list, which have no `agentState` and no `permissionMode`. */
  pendingRequestsCount: z.number().nullish(),
  metadata: z
    .object({
      name: text,
      summary: z.object({ text }).nullish(),
      flavor: text,
      path: text,
      os: text,
      machineId: text,
      supersededBySessionId: text,
      capabilities: byId,
    })
    .nullish(),
  agentState: z.object({ controlledByUser: z.boolean().nullish(), requests: byId, completedRequests: byId }).nullish(),
});

export type Session = z.output<typeof sessionShape>;

export async function listSessions(hub: Hub, limit: number): Promise<Session[]> {
  const reply = await hub.read('/api/sessions', { query: { limit, order: 'updatedAt' } });
  return readReply(z.object({ sessions: z.array(sessionShape) }), reply).sessions.slice(0, limit);
}

export async function readSession(hub: Hub, id: string, withinMs?: number): Promise<Session> {
  const reply = await hub.read(sessionRoute(id), { withinMs }).catch((error) => {
    if (error.httpStatus !== 404) throw error;
    throw new HapiFailure('SESSION_NOT_FOUND', `The Hub has no session ${id}.`, { httpStatus: 404 });
  });
  return readReply(z.object({ session: sessionShape.extend({ id: z.literal(id) }) }), reply).session;
}

export async function activeSession(hub: Hub, id: string): Promise<Session> {
  const session = await readSession(hub, id);
  if (session.active) return session;
  throw new HapiFailure('SESSION_INACTIVE', `Session ${id} is not active. Resume or reopen it first.`);
}

/**
 * The Hub reports a spawn before the session takes messages. Resolves with the last reading, which is still inactive
 * if the time ran out, or null if there was none. It never fails: the session exists, and its id must not be lost.
 */
export async function untilActive(hub: Hub, id: string, waitMs = 15_000): Promise<Session | null> {
  const deadline = performance.now() + waitMs;
  let session: Session | null = null;
  for (let pauseMs = 50; ; pauseMs = Math.min(pauseMs * 2, 500)) {
    session = await readSession(hub, id).catch(() => session);
    if (session?.active || performance.now() + pauseMs > deadline) return session;
    await sleep(pauseMs);
  }
}

export function sharesControl({ metadata }: Session): boolean {
  return Boolean(metadata?.capabilities?.concurrentClients);
}

/** `requests` is absent until a session's first approval, which means none. Null where the Hub does not say. */
export function pendingApprovals({ agentState, pendingRequestsCount }: Session): number | null {
  return agentState ? Object.keys(agentState.requests ?? {}).length : (pendingRequestsCount ?? null);
}
