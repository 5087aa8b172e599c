import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { quote } from '../../hosts/quote.ts';

const folderOf = (stateDir: string) => resolve(stateDir, 'sample');
const launcherFile = (stateDir: string) => join(folderOf(stateDir), 'guestbook');

/** The shell words that run the sample. One of its commands follows them. */
export function sampleCommand(stateDir: string): string {
  const file = launcherFile(stateDir);
  return /^[\w./-]+$/.test(file) ? file : quote(file);
}

/** Writes the sample's launcher, which uses Hallvi's own runtime, and starts nothing. Returns its address. */
export function installSample(stateDir: string, port: number): string {
  const folder = folderOf(stateDir);
  const words = [process.execPath, join(import.meta.dirname, 'guestbook.cjs'), folder, String(port)];
  mkdirSync(folder, { recursive: true });
  writeFileSync(launcherFile(stateDir), `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec ${words.map(quote).join(' ')} "$1"\n`, {
    mode: 0o700,
  });
  return `http://127.0.0.1:${port}`;
}

/** A guestbook that runs watches a file in this folder, and ends when that goes. It may log once more meanwhile. */
export function uninstallSample(stateDir: string): void {
  rmSync(folderOf(stateDir), { recursive: true, force: true, maxRetries: 3 });
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
