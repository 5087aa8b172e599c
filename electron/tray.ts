import { Menu, type MenuItemConstructorOptions, Tray } from 'electron';
import type { Notifier } from './notifier.ts';
import { trayImage } from './tray-icon.ts';
import { countNeeds, type Notice, type TrayState } from './tray-state.ts';
import type { Windows } from './windows.ts';

export interface MenuActions extends Pick<Windows, 'show' | 'review'> {
  openInBrowser(): void;
  quit(): void;
}

/** Returns the way to draw the tray. The menu comes first, since GNOME gives a tray icon no single click. */
export function createTray(
  { show, review, openInBrowser, quit }: MenuActions,
  notifier: Notifier,
): (state: TrayState) => void {
  let tray: Tray | undefined;
  let drawn: TrayState | undefined;

  function draw(state: TrayState): void {
    drawn = state;
    const { waiting, handoffs, troubles, conditions, working } = state;
    const separator: MenuItemConstructorOptions = { type: 'separator' };
    const menu: MenuItemConstructorOptions[] = [
      { label: headline(state), enabled: false },
      ...waiting.map((notice) => ({ label: label(notice), click: () => review(notice.id) })),
      ...[...handoffs, ...troubles].map((notice) => ({ label: label(notice), click: () => show(notice.place) })),
      separator,
      ...conditions.map((notice) => ({
        label: label(notice) + (working.includes(notice.application) ? ' · working' : ''),
        click: () => show(notice.place),
      })),
      separator,
      ...(notifier.problem()
        ? [{ label: 'Notifications are not being shown…', click: () => show('/settings/desktop') }]
        : []),
      { label: 'Open Hallvi', click: () => show() },
      { label: 'Open in browser', click: openInBrowser },
      { label: 'Servers', click: () => show('/servers') },
      { label: 'Settings', click: () => show('/settings') },
      separator,
      { label: 'Quit Hallvi', click: quit },
    ];

    const image = trayImage(state);
    tray ??= new Tray(image).on('click', () => process.platform === 'linux' && show());
    tray.setImage(image);
    tray.setTitle(String(countNeeds(state) || ''));
    tray.setToolTip(`Hallvi: ${headline(state)}`);
    tray.setContextMenu(Menu.buildFromTemplate(menu));
  }

  notifier.onProblemChange(() => drawn && draw(drawn));
  return draw;
}

function headline(state: TrayState): string {
  return countNeeds(state) === 0 && state.working.length > 0 ? `Working. ${state.headline}` : state.headline;
}

/** A single & would mark a shortcut key, and vanish. */
function label({ application, text }: Notice): string {
  return `${application}: ${text}`.replaceAll('&', '&&');
}
