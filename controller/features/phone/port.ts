/** Keeps the second loopback port open exactly while the setting says so. */
import type { PhoneAccess } from '../../contract/phone.ts';
import { messageOf, Refusal } from '../../contract/refusal.ts';
import type { OwnerAccess } from '../../http/owner-access.ts';
import type { HttpServer } from '../../http/server.ts';
import { inTurn } from '../../providers/turns.ts';
import { readSetting, writeSetting } from '../../store/settings.ts';
import type { Store } from '../../store/store.ts';

export interface PhonePort {
  /** Opens the stored port, if there is one. It never rejects: Hallvi runs on without it, and Settings says why. */
  start(): Promise<void>;
  /** If it refuses, all stays as it was. */
  turnOn(access: Omit<PhoneAccess, 'problem'>): Promise<void>;
  turnOff(): Promise<void>;
  close(): Promise<void>;
}

interface PhoneParts {
  store: Store;
  owner: OwnerAccess;
  log(message: string, error?: unknown): void;
  listen(port: number, host: () => string | undefined): Promise<HttpServer>;
}

export function createPhonePort({ store, owner, log, listen }: PhoneParts): PhonePort {
  let server: HttpServer | undefined;
  const queue = Symbol('phone port');

  /** The new port opens before the old one closes. */
  async function open({ host, port }: Omit<PhoneAccess, 'problem'>): Promise<void> {
    if (!owner.hasPassphrase())
      throw new Refusal(409, 'A phone signs in with the passphrase, and none is set. Set one under Passphrase first.');
    const before = readSetting(store, 'phone');
    const opened = server?.port === port ? server : await listen(port, () => readSetting(store, 'phone')?.host);
    try {
      if (before?.host !== host || before.port !== port || before.problem)
        writeSetting(store, 'phone', { host, port, problem: null });
    } catch (error) {
      if (opened !== server) await opened.close();
      throw error;
    }
    if (before?.host !== host) owner.sessions.endAllAt('tunnel');
    if (opened !== server) await server?.close();
    server = opened;
    log(`Phone access is on, at 127.0.0.1:${port} for https://${host}`);
  }

  async function close(): Promise<void> {
    await server?.close();
    server = undefined;
  }

  return {
    start: () =>
      inTurn(queue, async () => {
        const access = readSetting(store, 'phone');
        if (!access) return;
        await open(access).catch((error) => {
          log(`Phone access did not start. ${messageOf(error)}`);
          writeSetting(store, 'phone', { ...access, problem: messageOf(error) });
        });
      }).catch((error) => log('The state of phone access could not be saved', error)),
    turnOn: (access) => inTurn(queue, () => open(access)),
    turnOff: () =>
      inTurn(queue, async () => {
        if (!readSetting(store, 'phone')) return;
        writeSetting(store, 'phone', null);
        owner.sessions.endAllAt('tunnel');
        await close();
        log('Phone access is off');
      }),
    close: () => inTurn(queue, close),
  };
}
