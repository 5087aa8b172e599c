import { limits } from '../../contract/limits.ts';
import { type Application, listApplications } from '../../store/applications.ts';
import { collectTraffic, type TrafficParts } from './collect.ts';

export interface TrafficCollector {
  /** Somebody is looking, so read the log now, in the background, unless that has just been done. */
  refresh(application: Application): void;
  close(): void;
}

const firstRoundMs = 5_000;
const shortestPauseMs = 3_000;

/** The log waits on the server, so reading it seldom loses nothing and leaves this computer idle. */
export function startTrafficCollector(
  parts: TrafficParts & { log(message: string, error: unknown): void },
): TrafficCollector {
  const quit = new AbortController();
  const busy = new Set<string>();

  async function collect(application: Application): Promise<void> {
    if (busy.has(application.id) || quit.signal.aborted) return;
    busy.add(application.id);
    await collectTraffic(parts, application, quit.signal).catch((error) => parts.log('Counting traffic failed', error));
    setTimeout(() => busy.delete(application.id), shortestPauseMs).unref();
  }

  // One at a time, so that catching up after a night holds one piece of one log in memory.
  async function round(): Promise<void> {
    for (const application of listApplications(parts.store)) await collect(application);
    if (!quit.signal.aborted) timer = setTimeout(round, limits.trafficSeconds * 1_000);
  }
  let timer = setTimeout(round, firstRoundMs);

  return {
    refresh: (application) => void collect(application),
    close() {
      quit.abort();
      clearTimeout(timer);
    },
  };
}
