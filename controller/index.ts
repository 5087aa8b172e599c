import { setMaxListeners } from 'node:events';
import type { LoginItem, NotificationChoices } from './contract/desktop.ts';
import type { Launch } from './contract/launch.ts';
import type { Change, Overview } from './contract/owner.ts';
import { messageOf } from './contract/refusal.ts';
import { version } from './contract/version.ts';
import { overview } from './features/applications/overview.ts';
import { clearRemovedHistory } from './features/applications/removal.ts';
import { watchTimedBypasses } from './features/applications/timed-bypass.ts';
import { startWatcher } from './features/auto-deploy/watcher.ts';
import { startWatching } from './features/checks/monitoring.ts';
import { watchDns } from './features/domains/dns-watch.ts';
import { finishImport } from './features/export-import/pending-import.ts';
import type { Backend } from './features/feature.ts';
import { watchHandoffs } from './features/handoffs/watch.ts';
import { watchImages } from './features/images/watch.ts';
import { commands, handlers } from './features/index.ts';
import { createPhonePort } from './features/phone/port.ts';
import { watchPullRequests } from './features/previews/pull-requests/watcher.ts';
import { sweepPreviews } from './features/previews/sweeper.ts';
import { openLinks } from './features/releases/links/listeners.ts';
import { watchSample } from './features/sample/watch.ts';
import { startTrafficCollector } from './features/traffic/collector.ts';
import { createHosts } from './hosts/hosts.ts';
import { createOwnerAccess, type OwnerAccess } from './http/owner-access.ts';
import { startHttp, startTunnelHttp } from './http/server.ts';
import type { Services } from './operator/command.ts';
import { createOperator } from './operator/operator.ts';
import { createCheckouts } from './providers/git/checkout/checkouts.ts';
import { createSources } from './providers/git/sources.ts';
import { createModelAccount } from './providers/model/account.ts';
import { appendLog, couldNotStart } from './service/log.ts';
import { savedPort } from './service/port.ts';
import { type HeadlessLaunch, recordRunning } from './service/running.ts';
import { notificationChoices } from './store/settings.ts';
import { openStore } from './store/store.ts';
import type { Keyring } from './vault/key.ts';
import { openVault } from './vault/vault.ts';

export type { Keyring };

export interface ControllerOptions {
  stateDir: string;
  /** 0 takes any free port. Without one: the port saved in the state folder, or the default. */
  port: number | undefined;
  /** How a headless controller was launched. The desktop app leaves it out. */
  headless?: HeadlessLaunch;
  /** The built screens. */
  rendererDir: string;
  /** How the `hallvi` shim and agents' MCP entries start this Hallvi's CLI. */
  cli: Launch;
  /** The owner's environment, for ssh and for commands on this computer. */
  env: NodeJS.ProcessEnv;
  /** Guards a new secrets key. Without it the key is a file that only the owner can read. */
  keyring?: Keyring;
  /** Asked for if the folder has never had an owner. It is set before the port answers. */
  firstPassphrase?(): string;
  /** Only the desktop app has one. */
  loginItem?: LoginItem;
  /** What the owner can do, if the system did not show the desktop app's last notification. */
  notificationProblem?(): string | null;
  /** Closes this controller and starts another on the same folder, which is how an import takes effect. */
  startAgain(): void;
  /** Also receives the redacted lines about Hallvi's own faults that go to the log file. */
  log?(line: string): void;
}

export interface Controller {
  url: string;
  owner: OwnerAccess;
  overview(): Overview;
  subscribe(listener: (change: Change) => void): () => void;
  /** The overview holds calls verbatim. Text from it goes through this before the system is given it. */
  redact(text: string): string;
  notifications(): NotificationChoices;
  /**
   * The answer to `restartSignal`: refuses new work, and resolves once running work has ended. The caller then closes
   * and quits, and `hallvi restart` starts the installed version.
   */
  finishWork(): Promise<void>;
  /** Jobs go on running on their hosts, and their conversations are interrupted until the owner continues them. */
  close(): Promise<void>;
}

/** Rejects with a StartFailure for anything the owner can fix. */
export async function startController(options: ControllerOptions): Promise<Controller> {
  // Every running call listens for the one signal that says Hallvi is quitting.
  setMaxListeners(0);
  const { stateDir, headless: launch = 'desktop' } = options;
  const note = (line: string) => appendLog(stateDir, line);
  const closers: (() => unknown)[] = [];
  const close = async () => {
    for (const closer of closers.splice(0).reverse()) await closer();
  };

  try {
    finishImport(stateDir);
    const store = openStore(stateDir);
    closers.push(store.close);
    const vault = await openVault(store, stateDir, options.keyring);
    const owner = createOwnerAccess(store, stateDir);
    if (options.firstPassphrase && !owner.hasHadOwner()) await owner.setPassphrase(options.firstPassphrase());
    const hosts = createHosts(stateDir, vault, options.env);
    const model = createModelAccount(store, vault);
    const log: Services['log'] = (message, error) => {
      const line = vault.redact(
        error === undefined ? message : `${message}: ${error instanceof Error ? error.stack : error}`,
      );
      note(line);
      options.log?.(line);
    };
    const logCrash = (error: Error) => log('Hallvi hit a fault of its own', error);
    process.on('uncaughtExceptionMonitor', logCrash);
    closers.push(() => process.off('uncaughtExceptionMonitor', logCrash));
    const sources = createSources(stateDir, store, vault, options.env);
    const checkouts = createCheckouts(stateDir, sources, options.env);
    const services: Services = { stateDir, store, vault, hosts, sources, checkouts, model, commands, log };
    const operator = createOperator(services);
    const watcher = startWatcher({
      ...services,
      isIdle: (chat) => operator.status(chat) === 'idle',
      sendRequest: (chat, message, requestKey) =>
        operator.send(chat, { message, requestKey, delivery: 'next', origin: 'hallvi' }),
    });
    const stopPullRequests = watchPullRequests(services, operator);
    const links = openLinks(services);
    const checks = startWatching(services, operator);
    const traffic = startTrafficCollector(services);
    const phonePort = createPhonePort({
      ...services,
      owner,
      listen: (port, host) => startTunnelHttp(handlers, backend, { ...options, port, host }),
    });
    const { cli, env, loginItem, notificationProblem, keyring, startAgain } = options;
    const backend: Backend = {
      ...services,
      operator,
      watcher,
      links,
      traffic,
      checks,
      owner,
      phonePort,
      cli,
      env,
      loginItem,
      notificationProblem,
      keyring,
      startAgain,
    };
    closers.push(
      hosts.close,
      model.close,
      links.close,
      traffic.close,
      watcher.close,
      stopPullRequests,
      watchDns(services, operator),
      operator.close,
    );
    closers.push(checks.close, watchSample(backend));
    closers.push(
      watchTimedBypasses(services),
      watchHandoffs(services),
      watchImages(services),
      sweepPreviews(services, operator),
    );

    const http = await startHttp(handlers, backend, { ...options, port: options.port ?? savedPort(stateDir) });
    const url = `http://127.0.0.1:${http.port}`;
    const record = recordRunning(stateDir, { port: http.port, launch, hasHadOwner: owner.hasHadOwner() }, log);
    store.subscribe(({ topic }) => topic === 'settings' && record.update({ hasHadOwner: owner.hasHadOwner() }));
    note(`Hallvi ${version} started at ${url} (${launch})`);
    closers.push(record.remove, () => note('Hallvi stopped'));
    // The operator goes first, so that agents hear "no worker" and not a half-finished state.
    closers.push(phonePort.close, http.close, operator.close, watcher.close, stopPullRequests, checks.close);
    await phonePort.start();
    void clearRemovedHistory(services, operator.isAlive);

    return {
      url,
      owner,
      overview: () => overview(backend),
      subscribe: store.subscribe,
      redact: vault.redact,
      notifications: () => notificationChoices(store),
      finishWork() {
        note('Restarting once running work has ended. New work is refused until then');
        watcher.close();
        stopPullRequests();
        const finished = operator.finishWork();
        record.update({ finishing: true });
        return finished;
      },
      close,
    };
  } catch (error) {
    note(couldNotStart + messageOf(error));
    await close();
    throw error;
  }
}
