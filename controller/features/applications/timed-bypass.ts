import { endLapsedBypasses } from '../../ledger/history/settings.ts';
import type { Services } from '../../operator/command.ts';
import { listTimedBypasses } from '../../store/applications.ts';

/** A timer stands still while the computer sleeps, so it looks at the clock this often. */
const longestWaitMs = 30_000;

/** Records the end of each timed Bypass, which also tells the screens. The gate does not depend on it. Returns the way to stop. */
export function watchTimedBypasses({ store, log }: Services): () => void {
  let timer: NodeJS.Timeout | undefined;

  function schedule(): void {
    clearTimeout(timer);
    const waits = listTimedBypasses(store).map(({ bypassUntil }) => Date.parse(bypassUntil) - Date.now());
    if (waits.length > 0) timer = setTimeout(record, Math.max(0, Math.min(longestWaitMs, ...waits)));
  }

  function record(): void {
    try {
      endLapsedBypasses(store);
      schedule();
    } catch (error) {
      log('The end of a timed Bypass could not be recorded', error);
      timer = setTimeout(record, longestWaitMs);
    }
  }

  const unsubscribe = store.subscribe(({ topic }) => topic === 'application' && schedule());
  schedule();
  return () => {
    unsubscribe();
    clearTimeout(timer);
  };
}
