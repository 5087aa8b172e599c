import { once } from 'node:events';
import { limits } from '../../contract/limits.ts';
import { Refusal } from '../../contract/refusal.ts';
import { logRoutes } from '../../contract/routes/logs.ts';
import { applicationOf, handle } from '../feature.ts';
import { followLogs } from './follow.ts';

let followers = 0;

export const handlers = [
  handle(logRoutes.follow, async (request, backend) => {
    const { ctx, signal } = request;
    const applicationId = applicationOf(request, backend).id;
    const { service } = request.query();
    if (followers >= limits.logScreens)
      throw new Refusal(429, `${limits.logScreens} Logs screens are open already. Close one of them.`);

    ctx.respond = false;
    ctx.res.writeHead(200, { 'Content-Type': 'text/event-stream' }).flushHeaders();
    followers++;
    try {
      for await (const update of followLogs(backend, { applicationId, service }, signal))
        if (!ctx.res.write(`data: ${JSON.stringify(update)}\n\n`)) await once(ctx.res, 'drain', { signal });
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      followers--;
      ctx.res.end();
    }
  }),
];
