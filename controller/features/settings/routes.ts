import { Refusal } from '../../contract/refusal.ts';
import { settingsRoutes } from '../../contract/routes/settings.ts';
import { lastLogLines, logFile } from '../../service/log.ts';
import { notificationChoices, writeSetting } from '../../store/settings.ts';
import { handle } from '../feature.ts';

const usualLines = 200;
const mostLines = 2_000;

export const handlers = [
  // Tells a page that is not signed in whether there is an app to send the owner to.
  handle(settingsRoutes.isDesktopRunning, (_, { loginItem }) => ({ running: loginItem !== undefined })),
  handle(settingsRoutes.secretsKey, async (_, { vault: { keyKeeping } }) => ({
    location: keyKeeping.location(),
    keyringProblem: await keyKeeping.keyringProblem(),
  })),
  handle(settingsRoutes.moveSecretsKey, async ({ body }, { store, vault }) => {
    await vault.keyKeeping.moveTo((await body()).location);
    store.announce({ topic: 'settings' });
  }),
  handle(settingsRoutes.desktop, (_, { store, loginItem, notificationProblem }) => ({
    settings: loginItem
      ? {
          startAtLogin: loginItem.isOn(),
          notifications: notificationChoices(store),
          notificationProblem: notificationProblem?.() ?? null,
        }
      : null,
  })),
  handle(settingsRoutes.changeDesktop, async ({ body }, { store, loginItem }) => {
    const { startAtLogin, notifications } = await body();
    if (!loginItem) throw new Refusal(409, 'These settings belong to the desktop app, and this Hallvi runs headless.');
    if (startAtLogin !== undefined) loginItem.turn(startAtLogin);
    if (notifications) writeSetting(store, 'notifications', notifications);
    store.announce({ topic: 'settings' });
  }),
  handle(settingsRoutes.signIn, async ({ body, entrance }, { owner }) => owner.signIn(await body(), entrance)),
  handle(settingsRoutes.leave, ({ token }, { owner }) => owner.sessions.leave(token)),
  handle(settingsRoutes.signOut, ({ token }, { owner }) => owner.sessions.end(token)),
  handle(settingsRoutes.setPassphrase, async ({ body, token }, { owner }) =>
    owner.setPassphrase((await body()).passphrase, token),
  ),
  handle(settingsRoutes.log, (request, { stateDir }) => ({
    file: logFile(stateDir),
    lines: lastLogLines(stateDir, Math.min(Math.ceil(request.query().lines ?? usualLines), mostLines)),
  })),
];
