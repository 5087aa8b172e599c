import { once } from 'node:events';
import { globSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { cleanUp } from './clean-up.ts';

export const projectRoot = join(import.meta.dirname, '..', '..');

export function scratchFolder() {
  const folder = realpathSync(mkdtempSync('/tmp/hallvi-test-'));
  cleanUp(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Writes each text at its path under `folder`, and gives that folder. */
export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** All the environment that a program under test gets: nothing of this machine's accounts, keys or proxies. */
export function clearedEnvironment(home, more = {}) {
  return { PATH: process.env.PATH, HOME: home, LANG: 'C.UTF-8', ...more };
}

/** Listens on a free loopback port until the test ends, and returns the port. */
export async function listen(server, port = 0, address = '127.0.0.1') {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket));
  await once(server.listen(port, address), 'listening');
  cleanUp(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

/** A loopback port on which nothing listens. */
export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** The files under a folder whose bytes hold `text`. */
export function filesHolding(folder, text) {
  return globSync(['**/*', '**/.*/**/*'], { cwd: folder }).filter((name) => {
    const file = join(folder, name);
    return statSync(file, { throwIfNoEntry: false })?.isFile() && readFileSync(file).includes(text);
  });
}

/** Resolves with the first truthy answer of `check`. */
export async function until(check, what = check.toString(), timeoutMs = 45_000) {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const found = await check();
    if (found) return found;
    if (performance.now() > deadline)
      throw new Error(`Gave up waiting for: ${typeof what === 'function' ? what() : what}`);
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}
