/** What this launch was asked for, and how to repeat it. */
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { app } from 'electron';
import { choosePlace } from '../controller/contract/place.ts';

export interface Launch {
  stateDir: string;
  port: number | undefined;
  /** Starts this same Hallvi again, from a desktop that has none of this launch's environment. */
  command: string[];
}

/** The flags are those of `hallvi serve`. Any others are Chromium's. */
export function readLaunch(): Launch {
  const options = { port: { type: 'string' }, 'state-dir': { type: 'string' } } as const;
  const { values } = parseArgs({ args: process.argv.slice(1), options, strict: false });
  const flags = { port: values.port?.toString(), stateDir: values['state-dir']?.toString() };
  const { port, ...place } = choosePlace(process.env, homedir(), flags);
  const stateDir = resolve(place.stateDir);
  const command = [
    process.execPath,
    ...(app.isPackaged ? [] : [app.getAppPath()]),
    // Chromium refuses to start its sandbox as root.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    `--state-dir=${stateDir}`,
    ...(port === undefined ? [] : [`--port=${port}`]),
  ];
  return { stateDir, port, command };
}

/** Ask once the app is ready. */
export function isLaunchAtLogin(): boolean {
  return (
    process.argv.includes('--hidden') || (process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin)
  );
}

export function startAgain(): void {
  app.relaunch({ args: process.argv.slice(1).filter((word) => word !== '--hidden') });
  app.quit();
}
