import { hash, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import Koa, { type Context } from 'koa';
import { messageOf, Refusal } from '../../controller/contract/refusal.ts';
import { readJson } from '../../controller/http/entry.ts';
import { appendEvent, lastEvents } from '../../controller/ledger/entry.ts';
import { Failure } from '../client/failure.ts';
import { httpGuide } from './guide.ts';
import { type Listening, localHosts, localOrigin, withoutPort } from './listening.ts';
import { mcpEndpoint } from './mcp-endpoint.ts';
import { parsePostedEvent } from './posted-event.ts';
import { reportText, type Served } from './served.ts';

const noAgent = 'add ?agent=NAME';

/** Serves /mcp and the plain routes. Resolves with the port once it listens. */
export async function serveHttp(served: Served, listening: Listening): Promise<number> {
  const { ledger } = served;
  const { host, port, tunnel } = listening;
  const allowedHosts = [...localHosts, ...(tunnel ? [withoutPort(tunnel.host)] : [])];
  const mcp = mcpEndpoint(served, !tunnel);
  const query = (ctx: Context, name: string) => [ctx.query[name]].flat()[0] ?? '';
  const traceOf = (ctx: Context) => ({
    agent: query(ctx, 'agent').trim() || served.agent || '',
    session: query(ctx, 'session'),
  });

  const routes: Record<string, (ctx: Context) => unknown> = {
    async 'POST /events'(ctx) {
      // A web page cannot send this type to another origin without a CORS preflight, which is never answered.
      if (ctx.request.type.trim().toLowerCase() !== 'application/json')
        return answer(ctx, 415, { error: 'The Content-Type must be application/json.' });
      answer(ctx, 201, appendEvent(ledger, parsePostedEvent(await readJson(ctx), served.agent)));
    },
    'GET /events'(ctx) {
      const trace = traceOf(ctx);
      if (!trace.agent) throw new Refusal(400, noAgent);
      const asked = /^\d+$/.test(query(ctx, 'limit')) ? Number(query(ctx, 'limit')) : 0;
      answer(ctx, 200, lastEvents(ledger, trace, Math.min(asked || 50, 500)));
    },
    async 'GET /report'(ctx) {
      const trace = traceOf(ctx);
      if (!trace.agent) return answer(ctx, 400, noAgent);
      answer(ctx, 200, await reportText(ledger, trace));
      ctx.type = 'text/markdown; charset=utf-8';
    },
    'GET /guide'(ctx) {
      const base = tunnel ? `https://${tunnel.host}/${tunnel.token}` : localOrigin(host, ctx.socket.localPort ?? port);
      answer(ctx, 200, httpGuide(base));
    },
  };

  async function route(ctx: Context): Promise<unknown> {
    if (!allowedHosts.includes(withoutPort(ctx.get('host')))) return answer(ctx, 421, 'unknown host');
    const path = tunnel ? underToken(ctx.path, tunnel.token) : ctx.path;
    if (path === '/mcp') return mcp(ctx, () => readJson(ctx));
    const methods = ['GET', 'POST'].filter((method) => routes[`${method} ${path}`]);
    if (methods.length === 0) return answer(ctx, 404, 'Not Found');
    if (methods.includes(ctx.method)) return routes[`${ctx.method} ${path}`]?.(ctx);
    ctx.set('allow', methods.join(', '));
    answer(ctx, 405, 'Method Not Allowed');
  }

  const app = new Koa();
  // What Koa would print may quote the address, and so the token.
  app.silent = true;
  app.use((ctx) => {
    ctx.set({ 'Cache-Control': 'no-store', 'X-Content-Type-Options': 'nosniff' });
    return route(ctx).catch((error) =>
      error instanceof Refusal
        ? answer(ctx, error.status, { error: error.message })
        : answer(ctx, 503, { error: `The ledger cannot be used just now: ${messageOf(error)}` }),
    );
  });
  const server = app.listen(port, host);
  await once(server, 'listening').catch((error) => {
    const way = ['EADDRINUSE', 'EACCES'].includes(error.code)
      ? '--port another one'
      : '--host an address of this computer';
    throw new Failure('failed', `Port ${port} cannot be opened on ${host} (${error.code}). Give ${way}.`);
  });
  return (server.address() as AddressInfo).port;
}

/** The path below the secret segment, or nothing. Comparing hashes hides the token's length too. */
function underToken(path: string, token: string): string {
  const [, segment = '', rest = ''] = /^\/([^/]*)(.*)$/.exec(path) ?? [];
  return timingSafeEqual(hash('sha256', segment, 'buffer'), hash('sha256', token, 'buffer')) ? rest : '';
}

function answer(ctx: Context, status: number, body: string | object): void {
  ctx.status = status;
  ctx.type = typeof body === 'string' ? 'text/plain' : 'application/json';
  ctx.body = body;
}
