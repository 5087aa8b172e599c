import { join } from 'node:path';
import { app, BrowserWindow, type BrowserWindowConstructorOptions, nativeTheme, screen } from 'electron';
import { reviewPath } from '../controller/contract/desktop.ts';
import { ask } from './ask.ts';
import type { TrayState } from './tray-state.ts';

export const appIcon = join(import.meta.dirname, 'icons', 'window.png');

/** The main window and the small one. Closing either frees its renderer. */
export interface Windows {
  /** Raises the main window, at `place` if one is given. */
  show(place?: string): void;
  /** Opens the small window on one thing that waits. It never moves on to another by itself. */
  review(id: string): void;
  /** Closes the small window once what it shows has been answered, here or anywhere else. */
  closeAnswered(state: TrayState): void;
  /** Whether the owner is looking at the screen of `place` now. */
  isInFront(place: string): boolean;
}

export function createWindows(controllerUrl: string, earlyWindow: BrowserWindow | undefined): Windows {
  let main = earlyWindow;
  let small: BrowserWindow | undefined;
  let reviewed: string | undefined;

  /** The main page changes its screen by itself where it can, since loading it again would hang up its terminals. */
  function go(window: BrowserWindow, url: string): Promise<unknown> {
    const page = window.webContents;
    const running = !page.isLoading() && !page.isCrashed() && page.getURL().startsWith(`${controllerUrl}/`);
    return window === main && running
      ? page.executeJavaScript(`history.pushState(null, '', ${JSON.stringify(url)})`)
      : window.loadURL(url);
  }

  function raise(window: BrowserWindow, place: string | undefined): void {
    const url = controllerUrl + place;
    // A load that a newer one replaces rejects, and is no fault.
    if (place && window.webContents.getURL() !== url) go(window, url).catch(() => {});
    if (window.isMinimized()) window.restore();
    void app.dock?.show();
    window.show();
    app.focus({ steal: true });
    window.focus();
  }

  return {
    show(place) {
      if (isOpen(main)) return raise(main, place);
      main = openMainWindow();
      raise(main, place ?? '/');
    },
    review(id) {
      reviewed = id;
      if (!isOpen(small)) small = openSmallWindow();
      raise(small, reviewPath(id));
    },
    closeAnswered({ waiting }) {
      if (isOpen(small) && !waiting.some(({ id }) => id === reviewed)) small.destroy();
    },
    isInFront(place) {
      const shown = isOpen(main) && main.isFocused() && main.webContents.getURL();
      const [screenOnly] = place.split('?');
      return shown === controllerUrl + place || shown === controllerUrl + screenOnly;
    },
  };
}

const isOpen = (window: BrowserWindow | undefined): window is BrowserWindow => window?.isDestroyed() === false;

function openWindow(options: BrowserWindowConstructorOptions): BrowserWindow {
  const window = new BrowserWindow({
    ...options,
    title: 'Hallvi',
    icon: appIcon,
    autoHideMenuBar: true,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#111214' : '#f5f5f6',
    webPreferences: {
      preload: join(import.meta.dirname, 'preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      devTools: !app.isPackaged,
      // On Linux the spelling checker downloads its dictionaries from Google.
      spellcheck: false,
    },
  });
  window.webContents.on('render-process-gone', (_, { reason }) => {
    if (reason !== 'clean-exit') void offerReload(window, reason);
  });
  return window;
}

export function openMainWindow(): BrowserWindow {
  return openWindow({ width: 1_120, height: 780, minWidth: 720, minHeight: 480 });
}

/** Its page asks for the height that shows the whole command. One too long for the screen is scrolled past to reach Approve. */
function openSmallWindow(): BrowserWindow {
  const window = openWindow({ width: 620, height: 460, minWidth: 420, minHeight: 160, fullscreenable: false });
  window.webContents.on('content-bounds-updated', (event, { width, height }) => {
    event.preventDefault();
    const { workArea } = screen.getDisplayMatching(window.getBounds());
    window.setSize(width, Math.min(height, Math.round(workArea.height * 0.9)));
    window.center();
  });
  return window;
}

async function offerReload(window: BrowserWindow, reason: string): Promise<void> {
  const choice = await ask({
    title: 'Hallvi’s window has stopped',
    detail: `Its page ended (${reason}). Hallvi itself is still running, and no work was affected.`,
    choices: ['Reload'],
    otherwise: 'Close the window',
  });
  if (window.isDestroyed()) return;
  if (choice === 'Reload') window.reload();
  else window.destroy();
}
