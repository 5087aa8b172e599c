/** All that the desktop app gives its windows beyond what a browser has. */
export interface DesktopBridge {
  token(): Promise<string | null>;
}

export const tokenChannel = 'hallvi:token';

export type KeyLocation = 'file' | 'keyring';

export interface SecretsKey {
  location: KeyLocation;
  /** Why the key cannot be put in the keyring, if it cannot. */
  keyringProblem: string | null;
}

/** What the desktop app notifies the owner of. The tray icon shows both, whatever is chosen here. */
export interface NotificationChoices {
  waiting: boolean;
  trouble: boolean;
}

export interface DesktopSettings {
  startAtLogin: boolean;
  notifications: NotificationChoices;
  /** What the owner can do, if the system did not show the last notification. */
  notificationProblem: string | null;
}

/** The system's list of what starts at login, as the desktop app reaches it. */
export interface LoginItem {
  isOn(): boolean;
  turn(on: boolean): void;
}

/** The page that shows one waiting approval, card or interrupted conversation by itself. */
export function reviewPath(id: string): string {
  return `/review/${id}`;
}

/** The app's exit code when it could not start and has told the owner why. Electron's own failures have others. */
export const explainedExitCode = 78;
