// `npm run dev`: the controller and the screens, reloaded as you edit, on a scratch home folder with sample data.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { watch } from 'rolldown';
import { programOptions, root } from '../bundle.ts';
import { addSampleData } from './sample-data.ts';
import { serveScreens } from './screens.ts';
import { stopJobs } from './stop-jobs.ts';

const home = realpathSync(mkdtempSync(join(tmpdir(), 'hallvi-dev-')));
/** Inside the project, so that the bundle finds SQLite's addon, and apart from dist/, which tests rebuild. */
const output = mkdtempSync(join(root, 'node_modules', '.hallvi-dev-'));
const passphrase = randomUUID();
writeFileSync(join(home, 'passphrase'), passphrase, { mode: 0o600 });

let controller: { process: ChildProcess; url: string } | undefined;
let screens: Awaited<ReturnType<typeof serveScreens>> | undefined;

async function stopController(): Promise<void> {
  const running = controller?.process;
  if (running?.kill()) await once(running, 'exit');
}

/** Always on the port that its first start found. */
async function startController(): Promise<string> {
  const port = controller ? new URL(controller.url).port : '0';
  const args = ['serve', '--port', port, '--state-dir', 'state', '--passphrase-file', 'passphrase'];
  const child = spawn(process.execPath, [join(output, 'hallvi.cjs'), ...args], {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  for await (const line of createInterface(child.stdout)) {
    const url = /running at (\S+)/.exec(line)?.[1];
    if (!url) continue;
    controller = { process: child, url };
    return url;
  }
  throw new Error('The controller did not start.');
}

async function signIn(): Promise<string> {
  const body = JSON.stringify({ passphrase });
  return (await (await fetch(`${controller?.url}/api/owner/sessions`, { method: 'POST', body })).json()).token;
}

async function reload(): Promise<void> {
  await stopController();
  const url = await startController();
  if (screens) {
    screens.reload();
    return console.log('The controller has restarted.');
  }
  screens = await serveScreens(url, signIn);
  await addSampleData(url, await signIn(), screens.url);
  console.log(`Screens: ${screens.url}\nCLI:     node ${join(output, 'hallvi.cjs')} apps --controller ${url}`);
}

const watcher = watch(programOptions(output));
let reloading = Promise.resolve();
watcher.on('event', (event) => {
  if (event.code === 'ERROR') console.error(event.error.message);
  if (event.code === 'BUNDLE_END') reloading = reloading.then(reload).catch(console.error);
});

// Vite ends the process itself on SIGTERM, so this is the one place that every ending passes.
process.on('exit', () => {
  controller?.process.kill('SIGKILL');
  stopJobs(home);
  for (const folder of [home, output]) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit());
