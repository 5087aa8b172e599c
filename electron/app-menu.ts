import { Menu, type MenuItemConstructorOptions } from 'electron';
import type { MenuActions } from './tray.ts';

/** Until there is a controller, the window can only be closed or quit. */
export function setStartingMenu(): void {
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      { label: 'Hallvi', submenu: [{ role: 'close' }, { role: 'quit', accelerator: 'CommandOrControl+Q' }] },
    ]),
  );
}

/**
 * It carries the keyboard shortcuts, and is all the menu there is on a desktop with no tray.
 * Ctrl/Cmd+K is left to the page, where it opens the command palette.
 */
export function setAppMenu({ show, openInBrowser, quit }: MenuActions): void {
  const onMac: MenuItemConstructorOptions[] =
    process.platform === 'darwin' ? [{ role: 'hide' }, { role: 'hideOthers' }, { role: 'minimize' }] : [];
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      {
        label: 'Hallvi',
        submenu: [
          { label: 'Settings', accelerator: 'CommandOrControl+,', click: () => show('/settings') },
          { label: 'Open in browser', click: openInBrowser },
          { type: 'separator' },
          ...onMac,
          { role: 'close' },
          { label: 'Quit Hallvi', accelerator: 'CommandOrControl+Q', click: quit },
        ],
      },
      { role: 'editMenu' },
      { role: 'viewMenu' },
      {
        label: 'Go',
        submenu: [
          { label: 'Home', click: () => show('/') },
          { label: 'Servers', click: () => show('/servers') },
          { label: 'Add application', click: () => show('/applications/new') },
        ],
      },
    ]),
  );
}
