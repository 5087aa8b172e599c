import type { BrowserWindow } from 'electron';
import type { Controller } from '../controller/index.ts';
import { setAppMenu } from './app-menu.ts';
import { openOutside } from './confine-pages.ts';
import { createNotifications } from './notifications.ts';
import type { Notifier } from './notifier.ts';
import { askBeforeQuitting, closeOnQuit } from './quit.ts';
import { createTray, type MenuActions } from './tray.ts';
import { followTrayState } from './tray-state.ts';
import { createWindows, type Windows } from './windows.ts';

/** Gives the controller its windows, menu, tray and notifications. `main` is the main window, if one was opened early. */
export function present(controller: Controller, main: BrowserWindow | undefined, notifier: Notifier): Windows {
  const windows = createWindows(controller.url, main);
  const actions: MenuActions = {
    ...windows,
    openInBrowser: () => openOutside(`${controller.url}/#link=${controller.owner.createLink()}`),
    quit: () => void askBeforeQuitting(controller),
  };
  setAppMenu(actions);

  const listeners = [
    windows.closeAnswered,
    createTray(actions, notifier),
    createNotifications(notifier, windows, controller.notifications),
  ];
  const stopFollowing = followTrayState(controller, (state) => {
    for (const listener of listeners) listener(state);
  });
  closeOnQuit(controller, stopFollowing);
  return windows;
}
