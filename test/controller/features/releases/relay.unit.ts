import { once } from 'node:events';
import { Agent, createServer as createHttpServer, request } from 'node:http';
import { connect, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { relay } from '../../../../controller/features/releases/links/relay.ts';
import { cleanUp } from '../../../support/clean-up.ts';

async function portOf(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUp(() => server.close());
  return server.address().port;
}

/**
 * One keep-alive visitor, and a proxy that closes the connection on the requests whose numbers are in `dropped`, and
 * after it has answered /last.
 */
async function link({ dropped = [], onProxyEnd = () => {} }) {
  const seen = [];
  const proxy = createHttpServer((asked, answer) => {
    seen.push(`${asked.method} ${asked.url}`);
    if (dropped.includes(seen.length)) asked.socket.end();
    else answer.end(asked.url, () => asked.url === '/last' && asked.socket.end());
  });
  const proxyPort = await portOf(proxy);
  const pass = async (visitor) =>
    (await relay(visitor, async () => connect(proxyPort, '127.0.0.1').on('end', onProxyEnd))) || visitor.destroy();
  const [port, agent] = [await portOf(createServer(pass)), new Agent({ keepAlive: true, maxSockets: 1 })];
  cleanUp(() => agent.destroy());
  const ask = (method, path) =>
    new Promise((resolve) =>
      request({ host: '127.0.0.1', port, agent, method, path }, (answer) => resolve(text(answer)))
        .on('error', () => resolve('failed'))
        .end(),
    );
  return { seen, ask, port };
}

test('a read that the proxy closes on is sent again, on a new connection or a kept one', async () => {
  const { ask, seen } = await link({ dropped: [1, 3, 6] });
  for (const path of ['/a', '/b', '/c', '/d']) expect(await ask('GET', path)).toBe(path);
  expect(seen).toEqual(['/a', '/a', '/b', '/b', '/c', '/d', '/d'].map((path) => `GET ${path}`));
});

test('it is sent again only once, and a write never is', async () => {
  const { ask, seen } = await link({ dropped: [2, 3, 5] });
  const answers = [await ask('GET', '/a'), await ask('GET', '/b'), await ask('GET', '/c'), await ask('POST', '/d')];
  expect(answers).toEqual(['/a', 'failed', '/c', 'failed']);
  expect(seen).toEqual(['GET /a', 'GET /b', 'GET /b', 'GET /c', 'POST /d']);
});

test.each(['GET', 'POST'])(
  'a %s that comes just after the proxy has closed goes to a new connection',
  async (method) => {
    const closed = Promise.withResolvers();
    const { port, seen } = await link({ onProxyEnd: closed.resolve });
    const visitor = connect(port, '127.0.0.1');
    cleanUp(() => visitor.destroy());
    visitor.write('GET /last HTTP/1.1\r\nHost: shop\r\n\r\n');
    await closed.promise;
    visitor.write(`${method} /next HTTP/1.1\r\nHost: shop\r\nConnection: close\r\n\r\n`);
    expect(await text(visitor)).toMatch(/\/lastHTTP.*\/next$/s);
    expect(seen).toEqual(['GET /last', `${method} /next`]);
  },
);
