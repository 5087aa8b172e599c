/** For tests of what a server does by itself, with or without a controller. */
import { globSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { cleanUp } from './clean-up.ts';
import { dockerfile } from './releases.ts';
import { listen, until } from './scratch.ts';

/** A webhook and a heartbeat that this machine and a test server reach at one address. A reboot needs `serveOn` again. */
export async function startHook(server) {
  const hook = { status: 200, messages: [], beats: 0, url: '', heartbeatUrl: '', serveOn };
  async function answer(incoming, response) {
    const [body, { status }] = [await text(incoming), hook];
    const from = /^curl/.test(incoming.headers['user-agent']) ? 'server' : 'hallvi';
    if (incoming.url.startsWith('/beat')) hook.beats++;
    else if (status === 200) hook.messages.push({ from, ...JSON.parse(body) });
    response.writeHead(incoming.url.startsWith('/beat') ? 200 : status).end();
  }
  const port = await listen(createServer(answer));
  const path = join(server.folder, 'hook.sock');
  const inside = createServer(answer).listen(path);
  cleanUp(() => inside.close().closeAllConnections());
  async function serveOn() {
    const relay = `const net = require('net'); net.createServer((it) => it.on('error', () => {}).pipe(net.connect('${path}').on('error', () => {})).pipe(it)).listen(${port}, '127.0.0.1', () => console.log('ready'))`;
    let isReady = false;
    server.spawnBeside([process.execPath, '-e', relay]).stdout.once('data', () => (isReady = true));
    await until(() => isReady);
  }
  await serveOn();
  return Object.assign(hook, {
    url: `http://127.0.0.1:${port}/hook/a-token-of-the-webhook`,
    heartbeatUrl: `http://127.0.0.1:${port}/beat/a-token-of-the-heartbeat`,
  });
}

/** Asks an application through its proxy's socket, which needs no controller. */
export function visitOnServer(server, { id }, path = '/') {
  const [socketPath] = globSync(`${server.home}/.hallvi/proxy/*-${id.slice(0, 6)}.sock`);
  return new Promise((resolve) =>
    request({ socketPath, path, agent: false, headers: { host: 'localhost' } }, async (response) =>
      resolve({ status: response.statusCode, body: await text(response).catch(() => '') }),
    )
      .on('error', () => resolve({ status: 0, body: '' }))
      .end(),
  );
}

/** Ten requests a second, for ten minutes at most. `pathOf` is given each one's number. */
export function startTraffic(server, application, pathOf = (count) => `/orders/${count}`) {
  const traffic = { answers: [], stopped: false, stop: () => Object.assign(traffic, { stopped: true }) };
  cleanUp(traffic.stop);
  void (async () => {
    for (let count = 0; count < 6_000 && !traffic.stopped; count++) {
      void visitOnServer(server, application, pathOf(count)).then((it) =>
        traffic.answers.push({ ...it, at: Date.now() }),
      );
      await sleep(100);
    }
  })();
  return traffic;
}

/** It answers with its version, and its front page always does. A version named "bad…" fails every other order. */
export const ordersFiles = {
  Dockerfile: dockerfile,
  version: 'v1',
  'server.cjs': `const version = require('node:fs').readFileSync('/app/version', 'utf8');
process.on('SIGTERM', () => process.exit());
let orders = 0;
require('node:http').createServer(({ url }, response) => {
  if (url === '/crash' && version === 'fragile') process.exit(3);
  const fails = url === '/broken' || (url.startsWith('/orders') && version.startsWith('bad') && orders++ % 2 === 0);
  if (fails) console.error('TypeError: no such price, with the key', process.env.API_KEY);
  response.writeHead(fails ? 500 : 200).end(version);
}).listen(3000);
`,
};
