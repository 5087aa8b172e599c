/** Hetzner answers a change at once, with actions that carry it out afterwards. */
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { messageOf, Refusal } from '../../contract/refusal.ts';
import { type Api, LostReply } from '../api.ts';
import { callHetzner, getHetzner } from './client.ts';

const action = z.object({
  id: z.int(),
  command: z.string().default('action'),
  status: z.string(),
  error: z.object({ code: z.string(), message: z.string() }).nullish(),
});

const started = z.object({
  action: action.nullish(),
  actions: z.array(action).nullish(),
  next_actions: z.array(action).nullish(),
});

const pollMs = 500;
const longestWaitMs = 900_000;

/** Waits for every action that an answer started, and returns how many there were. */
export async function awaitActions(api: Api, answer: unknown): Promise<number> {
  const all = Object.values(started.safeParse(answer).data ?? {}).flatMap((each) => each ?? []);
  for (let current of all) {
    const name = `Hetzner's action ${current.id} (${current.command})`;
    // The pauses grow, since a project has only one request a second to spend.
    for (let waitedMs = 0; current.status === 'running'; ) {
      const pauseMs = Math.min(pollMs + waitedMs / 10, 5_000);
      waitedMs += pauseMs;
      try {
        if (waitedMs > longestWaitMs) throw new Error('It is taking more than 15 minutes.');
        current = (await getHetzner(api, `/actions/${current.id}`, z.object({ action }))).action;
        if (current.status === 'running') await sleep(pauseMs, undefined, { signal: api.signal });
      } catch (error) {
        throw new LostReply(
          `${name} began, and its end was not seen. ${api.signal.aborted ? 'The call was stopped.' : messageOf(error)}`,
        );
      }
    }
    if (current.status === 'error')
      throw new Refusal(409, `${name} failed: ${current.error?.message} (${current.error?.code}).`);
  }
  return all.length;
}

/** Sends a change, and waits until Hetzner has carried it out. */
export async function changeHetzner(api: Api, method: string, path: string, body?: unknown): Promise<void> {
  await awaitActions(api, await callHetzner(api, method, path, body));
}
