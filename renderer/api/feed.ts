import { create } from 'zustand';
import type { Change } from '../../controller/contract/owner.ts';
import { conversationRoutes } from '../../controller/contract/routes/conversations.ts';
import { request } from './call.ts';
import { readEvents } from './read-events.ts';
import { useSession } from './session.ts';

/** `connected` says that changes may have been missed, so everything should be read again. */
export type FeedEvent = Change | { topic: 'connected' };

const listeners = new Set<(event: FeedEvent) => void>();
const reconnectMs = 1_000;

export const useFeed = create<{ lost: boolean }>(() => ({ lost: false }));

export function onFeed(listener: (event: FeedEvent) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Keeps the event stream open for as long as the owner is signed in and may be looking. */
export function followFeed(): void {
  useSession.subscribe(async (session) => {
    while (session.state === 'signed-in' && useSession.getState() === session) {
      while (isInBackground()) await new Promise((resolve) => onVisibilityChange(resolve, { once: true }));
      const ended = new AbortController();
      onVisibilityChange(() => isInBackground() && ended.abort(), { signal: ended.signal });
      await readStream(ended.signal).catch(() => {});
      if (ended.signal.aborted) continue;
      ended.abort();
      useFeed.setState({ lost: true });
      await new Promise((resolve) => setTimeout(resolve, reconnectMs));
    }
  });
}

/**
 * A browser gives all of Hallvi's tabs six connections between them, and each link from an agent opens another tab.
 * With a stream in each, the sixth would leave none for Approve. So only a tab on show has one.
 */
const isInBackground = (): boolean => document.hidden && !window.hallviDesktop;

const onVisibilityChange = (listener: (event: Event) => unknown, options: AddEventListenerOptions): void =>
  document.addEventListener('visibilitychange', listener, options);

async function readStream(signal: AbortSignal): Promise<void> {
  const response = await request(conversationRoutes.changes, {}, { signal });
  const emit = (event: FeedEvent) => {
    for (const listener of listeners) listener(event);
  };
  useFeed.setState({ lost: false });
  emit({ topic: 'connected' });
  await readEvents(response, emit);
}
