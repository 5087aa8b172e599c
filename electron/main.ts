import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { app, dialog, Menu } from 'electron';
import { placeOfAppLink } from '../controller/contract/app-link.ts';
import { explainedExitCode } from '../controller/contract/desktop.ts';
import { cliLaunch } from '../controller/contract/launch.ts';
import { choosePlace } from '../controller/contract/place.ts';
import { messageOf } from '../controller/contract/refusal.ts';
import type { Controller } from '../controller/index.ts';
import { holdOwnCode } from '../controller/service/entry.ts';
import { claimAppLinks, linkedPlace } from './app-links.ts';
import { setAppMenu } from './app-menu.ts';
import { confinePages, openOutside } from './confine-pages.ts';
import { answerFaults } from './faults.ts';
import { systemKeyring } from './keyring.ts';
import { loginEnvironment } from './login-environment.ts';
import { createLoginItem } from './login-item.ts';
import { createNotifications } from './notifications.ts';
import { askBeforeQuitting, closeOnQuit } from './quit.ts';
import { startOrAsk } from './start-or-ask.ts';
import { createTray, type MenuActions } from './tray.ts';
import { followTrayState } from './tray-state.ts';
import { createWindows, type Windows } from './windows.ts';

const onMac = process.platform === 'darwin';

async function start(): Promise<void> {
  const { stateDir, port } = placeOfLaunch();
  // Electron's single-instance lock goes by this folder, which makes it one app to a state folder.
  app.setPath('userData', join(stateDir, 'desktop'));
  if (!app.requestSingleInstanceLock()) return app.quit();
  // Saves Electron building its own, which ours replaces.
  Menu.setApplicationMenu(null);
  // Hallvi lives in the tray, so having no window is no reason to quit.
  app.on('window-all-closed', () => app.dock?.hide());

  // macOS delivers the link that launched the app before there is anything to show it in.
  const opened = Promise.withResolvers<Windows>();
  const show = (place?: string) => void opened.promise.then((windows) => windows.show(place));
  app.on('open-url', (_, link) => show(placeOfAppLink(link)));
  app.on('second-instance', (_, argv) => argv.includes('--hidden') || show(linkedPlace(argv)));

  const command = [process.execPath, ...launchArguments(stateDir, port)];
  const [env] = await Promise.all([onMac ? loginEnvironment(process.env) : process.env, app.whenReady()]);
  const controller = await startOrAsk({
    stateDir,
    port,
    env,
    rendererDir: join(import.meta.dirname, 'renderer'),
    cli: cliLaunch(process, import.meta.dirname),
    keyring: systemKeyring,
    loginItem: createLoginItem(command),
    startAgain,
    log: (line) => console.error(line),
  });
  if (!controller) return app.exit(explainedExitCode);
  answerFaults(startAgain);
  holdOwnCode(import.meta.dirname);

  const atLogin = process.argv.includes('--hidden') || (onMac && app.getLoginItemSettings().wasOpenedAtLogin);
  opened.resolve(present(controller, atLogin ? undefined : (linkedPlace(process.argv) ?? '/')));
  app.on('activate', () => show());
  console.log(`Hallvi is running at ${controller.url}`);
  if (!onMac && !app.isPackaged)
    claimAppLinks(command).catch((error) => console.error(`hallvi:// links will not open: ${messageOf(error)}`));
}

function startAgain(): void {
  app.relaunch({ args: process.argv.slice(1).filter((word) => word !== '--hidden') });
  app.quit();
}

/** Gives the controller its windows, tray and notifications. With no `firstPlace`, it opens no window yet. */
function present(controller: Controller, firstPlace: string | undefined): Windows {
  confinePages(controller.url, controller.owner.claim());
  const windows = createWindows(controller.url);
  const actions: MenuActions = {
    ...windows,
    openInBrowser: () => openOutside(`${controller.url}/#link=${controller.owner.createLink()}`),
    quit: () => void askBeforeQuitting(controller),
  };
  setAppMenu(actions);
  if (firstPlace) windows.show(firstPlace);
  else app.dock?.hide();

  const listeners = [
    windows.closeAnswered,
    createTray(actions),
    createNotifications(windows, controller.notifications),
  ];
  const stopFollowing = followTrayState(controller, (state) => {
    for (const listener of listeners) listener(state);
  });
  closeOnQuit(controller, stopFollowing);
  return windows;
}

/** The flags are those of `hallvi serve`. Any others are Chromium's. */
function placeOfLaunch(): { stateDir: string; port: number | undefined } {
  const options = { port: { type: 'string' }, 'state-dir': { type: 'string' } } as const;
  const { values } = parseArgs({ args: process.argv.slice(1), options, strict: false });
  const flags = { port: values.port?.toString(), stateDir: values['state-dir']?.toString() };
  const { stateDir, port } = choosePlace(process.env, homedir(), flags);
  return { stateDir: resolve(stateDir), port };
}

/** What starts this same Hallvi again, from a desktop that has none of this launch's environment. */
function launchArguments(stateDir: string, port: number | undefined): string[] {
  return [
    ...(app.isPackaged ? [] : [app.getAppPath()]),
    // Chromium refuses to start its sandbox as root.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    `--state-dir=${stateDir}`,
    ...(port === undefined ? [] : [`--port=${port}`]),
  ];
}

start().catch((error) => {
  console.error(messageOf(error));
  dialog.showErrorBox('Hallvi cannot start', messageOf(error));
  app.exit(explainedExitCode);
});
