import { once } from 'node:events';
import { limits } from '../../contract/limits.ts';
import { Refusal } from '../../contract/refusal.ts';
import { logRoutes } from '../../contract/routes/logs.ts';
import { applicationOf, handle } from '../feature.ts';
import { followLogs } from './follow.ts';
import { placeOfLogs } from './reader.ts';
import { searchLogs } from './search.ts';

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
  handle(logRoutes.search, async (request, backend) => {
    const { service, search } = request.query();
    const place = placeOfLogs(backend.store, applicationOf(request, backend));
    if (!place) throw new Refusal(409, 'Hallvi has not deployed this application, so it knows of no logs.');
    const question = { ...place, service, search, since: undefined, lines: limits.logLinesRead };
    const { lines, searchedFrom } = await searchLogs(backend, question, request.signal);
    const [oldest = null] = [...(searchedFrom?.values() ?? [])].sort();
    return { lines: lines.slice(-limits.logLinesRead), searchedFrom: oldest };
  }),
];
