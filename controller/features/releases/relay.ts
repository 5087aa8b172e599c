import type { Socket } from 'node:net';

const mostBytesResent = 64 * 1_024;

/**
 * Joins a visitor of a private link to the proxy, and says whether the proxy answered. A proxy that reloads closes the
 * connections that it has not yet read, so an unanswered GET or HEAD is sent once more, as HTTP allows.
 */
export async function relay(visitor: Socket, connect: () => Promise<Socket>): Promise<boolean> {
  let sent = Buffer.alloc(0);
  const keep = (chunk: Buffer) => {
    if (sent.length <= mostBytesResent) sent = Buffer.concat([sent, chunk]);
  };
  visitor.pause().on('data', keep);
  if (await join(visitor, await connect())) return true;
  if (sent.length > mostBytesResent || !/^(?:GET|HEAD) /.test(sent.toString('latin1', 0, 5))) return false;
  visitor.unpipe().off('data', keep);
  const proxy = await connect();
  proxy.write(sent);
  return join(visitor, proxy);
}

async function join(visitor: Socket, proxy: Socket): Promise<boolean> {
  if (visitor.destroyed) return Boolean(proxy.destroy());
  visitor.on('close', () => proxy.destroy()).pipe(proxy);
  proxy.pipe(visitor, { end: false });
  await new Promise((resolve) => proxy.on('error', resolve).on('end', resolve).on('close', resolve));
  if (proxy.bytesRead > 0) visitor.destroySoon();
  return proxy.bytesRead > 0 || visitor.destroyed;
}
