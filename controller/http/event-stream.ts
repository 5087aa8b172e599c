import type { Store } from '../store/store.ts';
import type { RouteRequest } from './route.ts';

/** A reader this far behind is dropped. It reconnects and reads everything afresh. */
const longestBacklogBytes = 1_000_000;

export function streamChanges({ ctx, signal }: Pick<RouteRequest, 'ctx' | 'signal'>, store: Store): void {
  const { res } = ctx;
  ctx.respond = false;
  res.writeHead(200, { 'Content-Type': 'text/event-stream' }).write(': open\n\n');
  const unsubscribe = store.subscribe((change) => {
    if (res.writableLength > longestBacklogBytes) res.destroy();
    else res.write(`data: ${JSON.stringify(change)}\n\n`);
  });
  signal.addEventListener('abort', () => {
    unsubscribe();
    res.end();
  });
}
