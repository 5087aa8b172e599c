/**
 * Starts a session and gives it the text, each at most once. Before each step the store is told what will be true if
 * nothing more is ever heard, so a crash needs no repair.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Handoff, Recipient } from '../../contract/handoffs.ts';
import { HapiFailure } from '../../hapi/failure.ts';
import type { Hub } from '../../hapi/hub/client.ts';
import { sendMessage } from '../../hapi/hub/messages.ts';
import { readSession } from '../../hapi/hub/sessions.ts';
import { spawnSession } from '../../hapi/hub/spawn.ts';
import { type HubServices, openHub } from './connection.ts';
import { changeHandoff, type HandoffChange } from './queries.ts';
import { visible } from './text.ts';

/** Of AGY's two modes, the one in which it asks. Other agents start in their default, and Pi cannot choose another. */
export const permissionModeOf = ({ agent }: Recipient): string | undefined =>
  agent === 'agy' ? 'request-review' : undefined;

/** A handoff's state from when it is stored until its session is known. */
export const startingState = ({ machineName }: Recipient): Pick<Handoff, 'delivery' | 'problem'> => ({
  delivery: 'unknown',
  problem: `Whether a session started on ${machineName} is unknown, and the text was given to none. An empty one may be left in HAPI. To hand this off again, the owner first closes this handoff.`,
});

const startWaitMs = 30_000;

export async function sendHandoff(
  services: HubServices,
  { id, text, recipient }: Pick<Handoff, 'id' | 'text'> & { recipient: Recipient },
  { stop, quit }: { stop: AbortSignal; quit: AbortSignal },
): Promise<void> {
  // Stop lets a request that is under way finish, so that its result is known.
  const hub = openHub(services, quit);
  const permissionMode = permissionModeOf(recipient);
  function note(change: HandoffChange): void {
    quit.throwIfAborted();
    changeHandoff(services.store, id, change);
  }

  try {
    const spawn = { directory: recipient.folder, agent: recipient.agent, permissionMode };
    const sessionId = await spawnSession(hub, recipient.machineId, spawn);
    note({
      sessionId,
      delivery: 'not-sent',
      problem: 'Its session started, but Hallvi was stopped before it sent the text.',
    });

    await untilReady(hub, sessionId, permissionMode, AbortSignal.any([stop, quit]));
    if (stop.aborted) return;
    note({
      delivery: 'unknown',
      problem: 'The Hub was not heard to take the text, which is not sent again.',
    });

    await sendMessage(hub, sessionId, { text, localId: id, requiredMode: permissionMode });
    note({ delivery: 'submitted', problem: null });
  } catch (error) {
    quit.throwIfAborted();
    if (!(error instanceof HapiFailure)) throw error;
    if (!error.uncertain) note({ delivery: 'not-sent', problem: visible(error.message, services.vault.redact) });
  }
}

/** A session takes messages a moment after it is spawned, and AGY reports its mode later still. */
async function untilReady(hub: Hub, sessionId: string, mode: string | undefined, signal: AbortSignal): Promise<void> {
  const deadline = performance.now() + startWaitMs;
  while (!signal.aborted && performance.now() < deadline) {
    const session = await readSession(hub, sessionId).catch(() => undefined);
    if (session?.active && (!mode || session.permissionMode)) return;
    await sleep(200);
  }
}
