// `npm start`: the tray app where it can run, and otherwise the same controller headless. Both take the same flags.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { explainedExitCode } from '../controller/contract/desktop.ts';
import { bundle, dist, root } from './bundle.ts';
import { obtainElectron } from './electron-binary.ts';

/** An Electron that ends later than this had started, and its failure is not one that running headless gets round. */
const startingMs = 15_000;
let wasSignalled = false;

await bundle();
const obstacle = await runTrayApp();
if (obstacle) {
  console.log(`${obstacle}, so Hallvi runs headless: use its page in a browser. docs/getting-started.md says more.`);
  await run(process.execPath, [join(dist, 'hallvi.cjs'), 'serve']);
}

/** Resolves once the app has ended, or with the reason why it cannot run here. */
async function runTrayApp(): Promise<string | undefined> {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (process.platform !== 'darwin' && !DISPLAY && !WAYLAND_DISPLAY) return 'There is no display';
  const electron = obtainElectron();
  if (!electron) return 'Electron’s binary could not be downloaded';

  const startedAt = Date.now();
  // Chromium refuses to start its sandbox as root.
  const code = await run(electron, [root, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])]);
  const failed = !wasSignalled && code !== 0 && code !== explainedExitCode && Date.now() - startedAt < startingMs;
  return failed ? 'Electron could not start' : undefined;
}

async function run(program: string, args: string[]): Promise<number> {
  // A terminal inside an Electron editor sets this, and it would make Electron start as plain Node.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  const child = spawn(program, [...args, ...process.argv.slice(2)], { stdio: 'inherit', env });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => {
      wasSignalled = true;
      child.kill(signal);
    });
  }
  const [code] = (await once(child, 'exit')) as [number | null];
  process.exitCode = code ?? 1;
  return code ?? 1;
}
