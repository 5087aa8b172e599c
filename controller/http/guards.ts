import type { Context, Middleware, Next } from 'koa';
import { loopbackNames } from '../contract/addresses.ts';
import { Refusal } from '../contract/refusal.ts';
import { securityHeaders } from '../contract/security-headers.ts';

export function setSecurityHeaders(ctx: Context, next: Next): Promise<void> {
  ctx.set(securityHeaders);
  return next();
}

/**
 * Keeps web pages out. A loopback Host defeats DNS rebinding; any port is fine, since an SSH forward changes it.
 * A page on another loopback port, such as a deployed application behind a private link, is as foreign as any.
 */
export async function guardLoopback(ctx: Context, next: Next): Promise<void> {
  const host = ctx.get('host').toLowerCase();
  if (!loopbackNames.includes(host.replace(/:\d+$/, '')))
    return refuseHost(ctx, 'Hallvi answers only at localhost, 127.0.0.1 or [::1].');
  refuseOtherPages(ctx, `http://${host}`);
  await next();
}

/** Lets in one Host, and its HTTPS page alone. Anyone can send X-Forwarded headers, so none is read. */
export function guardTunnel(tunnelHost: () => string | undefined): Middleware {
  return async (ctx, next) => {
    const host = ctx.get('host').toLowerCase().replace(/:443$/, '');
    if (host !== tunnelHost())
      return refuseHost(
        ctx,
        'Hallvi answers here only under the name in Settings, Phone. The tunnel must pass the Host header on unchanged.',
      );
    refuseOtherPages(ctx, `https://${host}`);
    // Or else nginx would hold back the event stream and the logs.
    ctx.set('X-Accel-Buffering', 'no');
    await next();
  };
}

function refuseHost(ctx: Context, why: string): void {
  ctx.status = 403;
  ctx.body = why;
}

function refuseOtherPages(ctx: Context, ownOrigin: string): void {
  const { origin } = ctx.headers;
  // A browser sends no Origin with an image or a script, but does say where the request came from.
  const embedded =
    ctx.path.toLowerCase().startsWith('/api/') && ['cross-site', 'same-site'].includes(ctx.get('sec-fetch-site'));
  if (embedded || (origin !== undefined && origin !== ownOrigin))
    throw new Refusal(400, 'Hallvi does not take requests from other web pages. Use its own page, the CLI or MCP.');
}
