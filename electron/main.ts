import { join } from 'node:path';
import { app, dialog, Menu } from 'electron';
import { placeOfAppLink } from '../controller/contract/app-link.ts';
import { explainedExitCode } from '../controller/contract/desktop.ts';
import { cliLaunch } from '../controller/contract/launch.ts';
import { messageOf } from '../controller/contract/refusal.ts';
import { holdOwnCode, savedPort } from '../controller/service/entry.ts';
import { claimAppLinks, linkedPlace } from './app-links.ts';
import { setStartingMenu } from './app-menu.ts';
import { confinePages } from './confine-pages.ts';
import { openEarlyWindow } from './early-window.ts';
import { answerFaults } from './faults.ts';
import { systemKeyring } from './keyring.ts';
import { isLaunchAtLogin, readLaunch, startAgain } from './launch.ts';
import { loginEnvironment } from './login-environment.ts';
import { createLoginItem } from './login-item.ts';
import { createNotifier } from './notifier.ts';
import { startOrAsk } from './start-or-ask.ts';
import type { Windows } from './windows.ts';

const onMac = process.platform === 'darwin';
const rendererDir = join(import.meta.dirname, 'renderer');

async function start(): Promise<void> {
  const { stateDir, port, command } = readLaunch();
  // Electron's single-instance lock goes by this folder, which makes it one app to a state folder.
  app.setPath('userData', join(stateDir, 'desktop'));
  if (!app.requestSingleInstanceLock()) return app.quit();
  // Saves Electron building its own, which ours replaces.
  Menu.setApplicationMenu(null);
  // Hallvi lives in the tray, so having no window is no reason to quit.
  app.on('window-all-closed', () => app.dock?.hide());

  // A link can come before there is a controller to show it, and on macOS the one that launched the app always does.
  const presented = Promise.withResolvers<Windows>();
  const show = (place?: string) => void presented.promise.then((windows) => windows.show(place));
  app.on('open-url', (_, link) => show(placeOfAppLink(link)));
  app.on('second-instance', (_, argv) => argv.includes('--hidden') || show(linkedPlace(argv)));

  const env = onMac ? loginEnvironment(process.env) : process.env;
  await app.whenReady();
  setStartingMenu();
  const trustController = confinePages();
  const firstPlace = isLaunchAtLogin() ? undefined : (linkedPlace(process.argv) ?? '/');
  if (!firstPlace) app.dock?.hide();
  // Port 0 is any free one, so the page's address is not known yet.
  const expectedPort = port ?? savedPort(stateDir);
  const early =
    firstPlace && expectedPort !== 0
      ? await openEarlyWindow(`http://127.0.0.1:${expectedPort}`, firstPlace, rendererDir)
      : undefined;

  // Like the controller, this is loaded only now, so that neither the window nor a second launch waits for it.
  const { present } = await import('./present.ts');
  const notifier = createNotifier();
  const controller = await startOrAsk({
    stateDir,
    port,
    env: await env,
    rendererDir,
    cli: cliLaunch(process, import.meta.dirname),
    keyring: systemKeyring,
    loginItem: createLoginItem(command),
    notificationProblem: notifier.problem,
    startAgain,
    log: (line) => console.error(line),
  });
  if (!controller) return app.exit(explainedExitCode);
  answerFaults(startAgain);
  holdOwnCode(import.meta.dirname);

  const mainWindow = early?.handOver(controller.url);
  trustController(controller.url, controller.owner.claim());
  const windows = present(controller, mainWindow, notifier);
  if (firstPlace && !mainWindow) windows.show(firstPlace);
  presented.resolve(windows);
  app.on('activate', () => show());
  console.log(`Hallvi is running at ${controller.url}`);
  if (!onMac && !app.isPackaged)
    claimAppLinks(command).catch((error) => console.error(`hallvi:// links will not open: ${messageOf(error)}`));
}

start().catch((error) => {
  console.error(messageOf(error));
  dialog.showErrorBox('Hallvi cannot start', messageOf(error));
  app.exit(explainedExitCode);
});
