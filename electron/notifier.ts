import { Notification } from 'electron';
import { appIcon } from './windows.ts';

/** Shows the system's notifications, and notices when the system does not. */
export interface Notifier {
  show(title: string, text: string, onClick: () => void): Notification;
  /** What the owner can do, if the last one failed. */
  problem(): string | null;
  onProblemChange(listener: () => void): void;
}

const onLinux = process.platform === 'linux';

const problem = onLinux
  ? 'This desktop did not show Hallvi’s last notification. Install libnotify, and start a notification service such as dunst.'
  : 'macOS did not show Hallvi’s last notification. Allow Hallvi in System Settings, under Notifications. If it is not listed, use the installed app: macOS shows none from a program that is not signed.';

export function createNotifier(): Notifier {
  const listeners: (() => void)[] = [];
  let hasFailed = false;

  function record(failed: boolean): void {
    if (failed === hasFailed) return;
    hasFailed = failed;
    for (const listener of listeners) listener();
  }

  return {
    show(title, text, onClick) {
      // Linux's notification servers read the body as markup.
      const body = onLinux ? text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;') : text;
      const notification = new Notification({ title, body, ...(onLinux && { icon: appIcon }) })
        .on('click', onClick)
        .on('show', () => record(false))
        .on('failed', () => record(true));
      // Where there is no libnotify, showing one does nothing and says nothing.
      if (Notification.isSupported()) notification.show();
      else record(true);
      return notification;
    },
    problem: () => (hasFailed ? problem : null),
    onProblemChange: (listener) => void listeners.push(listener),
  };
}
