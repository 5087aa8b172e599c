import { app, ipcMain, session, shell } from 'electron';
import { tokenChannel } from '../controller/contract/desktop.ts';

/**
 * Keeps every window on the controller's pages, and gives the owner's token to those pages alone.
 * Returns the way to name the controller. Until then no page may navigate, and one that asks for the token waits.
 */
export function confinePages(): (controllerUrl: string, token: string) => void {
  let controllerUrl: string | undefined;
  const ownerToken = Promise.withResolvers<string>();
  const isOurs = (url: string) => controllerUrl !== undefined && url.startsWith(`${controllerUrl}/`);

  ipcMain.handle(tokenChannel, async ({ sender, senderFrame }) => {
    const askedFrom = senderFrame === sender.mainFrame ? senderFrame.url : '';
    const token = await ownerToken.promise;
    return isOurs(askedFrom) ? token : null;
  });

  const isAllowed = (permission: string) => permission === 'clipboard-sanitized-write';
  session.defaultSession.setPermissionCheckHandler((_, permission) => isAllowed(permission));
  session.defaultSession.setPermissionRequestHandler((_, permission, answer) => answer(isAllowed(permission)));

  app.on('web-contents-created', (_, contents) => {
    contents.on('will-navigate', (event) => {
      if (isOurs(event.url)) return;
      event.preventDefault();
      openOutside(event.url);
    });
    contents.on('will-redirect', (event) => event.preventDefault());
    contents.setWindowOpenHandler(({ url }) => {
      openOutside(url);
      return { action: 'deny' };
    });
  });

  return (url, token) => {
    controllerUrl = url;
    ownerToken.resolve(token);
  };
}

/** Links come from servers and models, and any other scheme could start a program. */
export function openOutside(url: string): void {
  if (/^https?:\/\//.test(url)) shell.openExternal(url).catch((error) => console.error(`No browser opened: ${error}`));
}
