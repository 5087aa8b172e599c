import { once } from 'node:events';
import type { Socket } from 'node:net';

const mostBytesResent = 64 * 1_024;
/** A visitor that was just answered may have its next request on the way. */
const nextRequestMs = 250;
const startOfRead = /^(?:GET|HEAD) \S+ HTTP\/1\.[01]\r\n/;

/**
 * Joins a visitor of a private link to the proxy, and says whether the proxy answered. A proxy that reloads closes the
 * connections that are new or idle, perhaps with a request on its way. So an unanswered GET or HEAD is sent once more, as
 * HTTP allows, and a request that reached no proxy goes to a new connection.
 */
export async function relay(visitor: Socket, connect: () => Promise<Socket>): Promise<boolean> {
  /** What the visitor has sent since the proxy last said anything. */
  let unanswered = Buffer.alloc(0);
  /** A request with a body or an upgrade has been sent, so what follows may only look like a request. */
  let hasPayload = false;
  visitor.pause().on('data', (chunk: Buffer) => {
    if (unanswered.length <= mostBytesResent) unanswered = Buffer.concat([unanswered, chunk]);
  });
  const onAnswer = () => {
    if (unanswered.length === 0) return;
    hasPayload =
      /\r\n(?:content-length|transfer-encoding|upgrade):/i.test(unanswered.toString('latin1')) ||
      !startOfRead.test(unanswered.toString('latin1'));
    unanswered = Buffer.alloc(0);
  };

  for (let resending = false; ; resending = true) {
    const proxy = await connect();
    if (resending) proxy.write(unanswered);
    await join(visitor, proxy.on('data', onAnswer));
    const answered = proxy.bytesRead > 0;
    const wasIdle = answered && !hasPayload && unanswered.length === 0;
    if (wasIdle && !visitor.destroyed && (await sendsMore(visitor))) continue;
    const mayResend =
      !hasPayload && unanswered.length <= mostBytesResent && startOfRead.test(unanswered.toString('latin1'));
    if (visitor.destroyed) return true;
    if (mayResend && (answered || !resending)) continue;
    if (answered) visitor.destroySoon();
    return answered;
  }
}

async function join(visitor: Socket, proxy: Socket): Promise<void> {
  if (visitor.destroyed) return void proxy.destroy();
  visitor.on('close', () => proxy.destroy()).pipe(proxy);
  proxy.pipe(visitor, { end: false });
  await new Promise((resolve) => proxy.on('error', resolve).on('end', resolve).on('close', resolve));
  visitor.unpipe(proxy).pause();
}

function sendsMore(visitor: Socket): Promise<boolean> {
  const next = once(visitor, 'data', { signal: AbortSignal.timeout(nextRequestMs) });
  // The rest of a long request waits in the socket for the new connection.
  visitor.once('data', () => visitor.pause()).resume();
  return next.then(
    () => true,
    () => false,
  );
}
