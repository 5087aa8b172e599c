/** Waiting for requests that take long, such as a backup or a release of several services. */
import { expect, vi } from 'vitest';

export const hasEnded = ({ status }) => ['completed', 'failed', 'cancelled'].includes(status);

/** Gives the outcome once the request ends or needs the owner. It waits longer than `finished`, and asks less often. */
export function ended(request) {
  const over = (outcome) => !/queued|working/.test(outcome.status) && outcome;
  return vi.waitUntil(() => request.read().then(over), { timeout: 280_000, interval: 150 });
}

export async function completed(request) {
  const outcome = await ended(request);
  expect(outcome.status, `${outcome.failure}\n${outcome.evidence.at(-1)?.output}`).toBe('completed');
  return outcome;
}

/** Adds ways to send a request and wait for its end. Each first commits `changes`, if there are any. */
export function withLongRequests(app) {
  function send(message, changes) {
    if (changes) app.repository.commit(changes);
    return app.send(message);
  }
  return {
    ...app,
    outcome: async (message, changes) => ended(await send(message, changes)),
    must: async (message, changes) => completed(await send(message, changes)),
    /** For a request that must fail. Gives the reason. */
    async failure(message, changes) {
      const outcome = await ended(await send(message, changes));
      expect(outcome.status, `${message}: ${outcome.answer}`).toBe('failed');
      return outcome.failure;
    },
  };
}
