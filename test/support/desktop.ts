import { once } from 'node:events';
import { join } from 'node:path';
import { _electron, chromium } from 'playwright-core';
import { findElectron } from '../../build/electron-binary.ts';
import { quietChromium } from './browser.ts';
import { cleanUp } from './clean-up.ts';
import { controllerClient, stopJobs } from './hallvi.ts';
import { startProcess } from './processes.ts';
import { clearedEnvironment, freePort, projectRoot, scratchFolder, until } from './scratch.ts';

/** A scratch home does not keep macOS's Keychain out of reach, so Chromium is told to. */
export const quietElectron = ['--use-mock-keychain', ...quietChromium];
/** Chromium has no sandbox as root, nor from a checkout on Ubuntu 24.04. */
const electronFlags = ['--no-sandbox', ...quietElectron];

/** The environment of a display that only this test uses, and that reaches none of this machine's buses. */
export async function startDisplay() {
  if (process.platform === 'darwin') return {};
  const xvfb = startProcess(
    'Xvfb',
    ['-displayfd', '1', '-screen', '0', '1280x900x24', '-nolisten', 'tcp', '-noreset'],
    {
      env: clearedEnvironment(scratchFolder()),
    },
  );
  cleanUp(() => xvfb.kill('SIGTERM'));
  return {
    DISPLAY: `:${await until(() => /^(\d+)\n/.exec(xvfb.output.stdout)?.[1])}`,
    DBUS_SESSION_BUS_ADDRESS: 'disabled:',
    DBUS_SYSTEM_BUS_ADDRESS: 'disabled:',
  };
}

/** A scratch state folder and port, and the environment that starts the app on them. */
export async function desktopPlace({ home = scratchFolder(), port, env } = {}) {
  const place = { home, stateDir: join(home, 'state'), port: port ?? (await freePort()) };
  cleanUp(() => stopJobs(home));
  return {
    ...place,
    url: `http://127.0.0.1:${place.port}`,
    env: clearedEnvironment(home, {
      ...(env?.DISPLAY ? {} : await startDisplay()),
      HALLVI_PORT: String(place.port),
      HALLVI_STATE_DIR: place.stateDir,
      ...env,
    }),
  };
}

export const launchElectron = (folder, { env, cwd }, ...args) =>
  startProcess(findElectron(), [folder, ...electronFlags, ...args], { env, cwd });

/** The window of a process that was started with --remote-debugging-port=0. */
export async function attachTo({ output }) {
  const address = await until(
    () => /listening on (ws:\S+)\n/.exec(output.stderr)?.[1],
    () => output.stderr,
  );
  // Attaching to a window before its first page has arrived can hang.
  const pages = async () => (await fetch(`http://${new URL(address).host}/json/list`)).json();
  await until(async () => (await pages()).some(({ title }) => title.includes('Hallvi')));
  const browser = await chromium.connectOverCDP(address, { noDefaults: true });
  cleanUp(() => browser.close());
  return until(() => browser.contexts()[0].pages()[0]);
}

/** The built app as the system would start it, with nothing attached. `running` gives its address once it has one. */
export function launchDesktop(place, ...args) {
  const started = launchElectron(projectRoot, place, ...args);
  return { ...started, running: () => until(() => /running at (\S+)\n/.exec(started.output.stdout)?.[1]) };
}

/** The built app in real Electron with its window open, driven by Playwright. `env` may name a display to share. */
export async function startDesktop(options) {
  const place = await desktopPlace(options);
  const { url, home, env } = place;
  const launch = { executablePath: findElectron(), args: [projectRoot, ...electronFlags], env };
  // Playwright attaches at once, which can hang as in `attachTo`, and ends the app when it gives up.
  // The first try is short, so that a test that starts the app twice outlasts two such hangs.
  const electron = await _electron.launch({ ...launch, timeout: 20_000 }).catch((error) => {
    if (error.name !== 'TimeoutError') throw error;
    return _electron.launch(launch);
  });
  const child = electron.process();
  const exited = once(child, 'exit');
  cleanUp(() => electron.close());
  const window = await electron.firstWindow();
  await window.waitForURL(`${url}/**`);
  const token = await window.evaluate(() => globalThis.hallviDesktop.token());
  return {
    ...place,
    ...controllerClient({ url: () => url, token: () => token, home }),
    electron,
    window,
    child,
    exited,
    /** The window that `act` opens. */
    windowFrom: async (act) => (await Promise.all([electron.waitForEvent('window'), act()]))[0],
  };
}
