import { setImmediate } from 'node:timers/promises';
import { app, BrowserWindow, dialog, type MessageBoxOptions } from 'electron';

interface Question<Choice extends string> {
  title: string;
  detail: string;
  /** The first is the default. Each button's first letter is its shortcut, so no two start alike. */
  choices: Choice[];
  /** The last button, and what Escape means. */
  otherwise: string;
}

/** Asks in the system's own dialog, which needs no renderer and no controller. Gives the choice, if one was made. */
export async function ask<Choice extends string>({
  title,
  detail,
  choices,
  otherwise,
}: Question<Choice>): Promise<Choice | undefined> {
  const options: MessageBoxOptions = {
    type: 'warning',
    title,
    message: title,
    detail,
    buttons: [...choices, otherwise].map((label) => `&${label}`),
    normalizeAccessKeys: true,
    defaultId: 0,
    cancelId: choices.length,
  };
  app.focus({ steal: true });
  // On macOS a dialog that belongs to no window holds up the main process, and the controller with it.
  const parent = process.platform === 'darwin' && BrowserWindow.getFocusedWindow();
  const { response } = await (parent ? dialog.showMessageBox(parent, options) : dialog.showMessageBox(options));
  // On Linux, destroying a window before the dialog's own callback has returned crashes Electron.
  await setImmediate();
  return choices[response];
}
