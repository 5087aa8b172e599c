import { type HubServices, hubConnection, openHub } from './connection.ts';
import { inspectHandoff } from './inspect.ts';
import { findHandoff, handoffsToWatch } from './queries.ts';

const firstPauseMs = 500;
/** While an agent is at work, and while all of them are quiet or out of reach. */
const longestPauseMs = { busy: 10_000, quiet: 120_000 };

/** Keeps open handoffs up to date. With none, no timer runs and the Hub hears nothing. Returns the way to stop. */
export function watchHandoffs(services: HubServices & { log(message: string, error: unknown): void }): () => void {
  const { store, log } = services;
  const quit = new AbortController();
  let watched = '';
  let pauseMs = firstPauseMs;
  let timer: NodeJS.Timeout | undefined;
  let inspecting = false;

  function toWatch(): string[] {
    const hub = hubConnection(store);
    return hub ? handoffsToWatch(store, hub.url) : [];
  }

  /** A new handoff or a new connection is checked soon, however long the pause had grown. */
  function notice(): void {
    const ids = toWatch();
    const wanted = ids.length > 0 ? `${hubConnection(store)?.connectedAt} ${ids}` : '';
    if (wanted === watched) return;
    watched = wanted;
    pauseMs = firstPauseMs;
    schedule();
  }

  function schedule(): void {
    clearTimeout(timer);
    if (watched && !inspecting && !quit.signal.aborted) timer = setTimeout(inspectAll, pauseMs);
  }

  async function inspectAll(): Promise<void> {
    inspecting = true;
    pauseMs *= 1.5;
    try {
      const hub = openHub(services, quit.signal);
      for (const id of toWatch()) await inspectHandoff(services, hub, id, quit.signal);
      const isBusy = toWatch().some((id) => /working|asking/.test(findHandoff(store, id)?.sighting?.activity ?? ''));
      if (isBusy) pauseMs = Math.min(pauseMs, longestPauseMs.busy);
    } catch (error) {
      if (!quit.signal.aborted) log('Watching handoffs failed', error);
    }
    pauseMs = Math.min(pauseMs, longestPauseMs.quiet);
    inspecting = false;
    schedule();
  }

  notice();
  const unsubscribe = store.subscribe(({ topic }) => (topic === 'application' || topic === 'settings') && notice());
  return () => {
    quit.abort();
    unsubscribe();
    clearTimeout(timer);
  };
}
