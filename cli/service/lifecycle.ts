import type { ChildProcess } from 'node:child_process';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  findRunning,
  isRestartCalledOff,
  isStillRunning,
  type Running,
  restartSignal,
  savedPort,
  startFailureSince,
} from '../../controller/service/entry.ts';
import { Failure } from '../client/failure.ts';
import type { Invocation } from '../command.ts';
import {
  detach,
  hasDisplay,
  launchDesktop,
  launchInBackground,
  loginService,
  ownDesktopApp,
  serveLaunch,
} from './launch.ts';
import type { Place } from './place.ts';

/** `desktop` is the app's program and arguments. `login` is a login service, or the background where there is none. */
export type Face = { desktop: string[] } | 'login' | 'background';

const startPatienceMs = 60_000;
const signalPatienceMs = 20_000;
const endingSignals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function usualFace(): Face {
  const desktop = ownDesktopApp();
  return desktop && hasDisplay() ? { desktop } : 'login';
}

export async function startService({ stateDir, port }: Place, face: Face): Promise<Running> {
  // The saved port is left unsaid, so that a login service follows it when it changes.
  const place = { stateDir, port: port === savedPort(stateDir) ? undefined : port };
  const service = loginService(stateDir);
  const atLogin = face === 'login' && service.isUsable();
  const startedAt = new Date();
  let child: ChildProcess | undefined;

  try {
    if (atLogin) service.start(serveLaunch(place, service.kind));
    else if (typeof face === 'string') child = launchInBackground(place);
    else {
      // Two faces cannot share a folder, so a headless one must not take it at the next login.
      service.remove();
      child = launchDesktop(face.desktop, place);
    }
    const hasEnded = () => child && (child.exitCode !== null || child.signalCode !== null);
    await waitFor(() => findRunning(stateDir) ?? startFailureSince(stateDir, startedAt) ?? hasEnded(), startPatienceMs);
    const running = findRunning(stateDir);
    if (running) return running;
    const cause = hasEnded() ? 'Hallvi ended as it started.' : 'Hallvi has not started after a minute.';
    throw new Failure('failed', startFailureSince(stateDir, startedAt) ?? `${cause} Run hallvi serve to see why.`);
  } catch (error) {
    // Left in place, it would fail again every few seconds and at every login.
    if (atLogin) service.remove();
    throw error;
  }
}

/** Ends a controller at once. Its jobs go on, and their conversations are interrupted. */
export async function endController(running: Running): Promise<void> {
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    send(running, signal);
    if (await waitFor(() => !isStillRunning(running), signalPatienceMs)) return;
  }
  throw new Failure('failed', `Hallvi's process ${running.pid} did not end, even when it was killed.`);
}

type Restart = (invocation: Pick<Invocation, 'progress' | 'abandon'>, how: { now: boolean }) => Promise<void>;

/**
 * Refuses a restart that could not start Hallvi again, while nothing has changed yet. The restart that it returns
 * ends the controller, after its work unless `now`, and starts the installed version in the same way.
 */
export async function prepareRestart({ stateDir, port }: Place, running: Running): Promise<Restart> {
  const face = sameFace(running);
  const place = { stateDir, port: port ?? running.port };
  if (place.port !== running.port) await requireFree(place.port);

  return async ({ progress, abandon }, { now }) => {
    // The controller is about to quit, so a closed terminal or Ctrl-C must not leave nobody to start it again.
    const handOver = (signal: NodeJS.Signals) => {
      const args = [process.argv[1] ?? '', 'restart', '--state-dir', stateDir, '--port', String(place.port)];
      detach(process.execPath, now ? [...args, '--now'] : args);
      const message = 'The restart goes on in the background. hallvi status shows how far it is.';
      abandon(new Failure(signal === 'SIGINT' ? 'stopped' : 'failed', message));
    };
    for (const signal of endingSignals) process.on(signal, handOver);

    await (now ? endController(running) : letFinish(stateDir, running, progress));
    if (isRestartCalledOff(stateDir, running)) throw new Failure('failed', 'hallvi stop called the restart off.');
    const starting = findRunning(stateDir) ?? startService(place, face);
    // It is on its way, and a restart handed over now would start a second one.
    for (const signal of endingSignals) process.off(signal, handOver);
    await starting;
  };
}

function requireFree(port: number): Promise<void> {
  return new Promise((resolve, reject) => {
    const server = createServer().listen(port, '127.0.0.1', () => server.close(() => resolve()));
    server.on('error', ({ code }: NodeJS.ErrnoException) =>
      reject(new Failure('failed', `Port ${port} is not free (${code}). Choose another with --port.`)),
    );
  });
}

function sameFace({ launch, command }: Running): Face {
  if (launch !== 'desktop') return launch === 'systemd' || launch === 'launchd' ? 'login' : 'background';
  if (hasDisplay()) return { desktop: ownDesktopApp() ?? command };
  throw new Failure(
    'failed',
    'Hallvi runs as the desktop app, and this terminal has no display to start it on. Restart it from the desktop.',
  );
}

async function letFinish(stateDir: string, running: Running, progress: (line: string) => void): Promise<void> {
  const hasEnded = () => !isStillRunning(running);
  send(running, restartSignal);
  if (!(await waitFor(() => hasEnded() || findRunning(stateDir)?.finishing, signalPatienceMs)))
    throw new Failure('failed', 'Hallvi does not respond. Run hallvi restart --now.');
  if (await waitFor(hasEnded, 1_000)) return;
  progress('Waiting for running work to end. New work is refused until then. hallvi restart --now does not wait.');
  await waitFor(hasEnded, Number.POSITIVE_INFINITY);
}

function send(running: Running, signal: NodeJS.Signals): void {
  try {
    if (isStillRunning(running)) process.kill(running.pid, signal);
  } catch (error) {
    if (isStillRunning(running)) throw error;
  }
}

/** Resolves with whether `condition` came true in time. It checks less often the longer it waits. */
async function waitFor(condition: () => unknown, patienceMs: number): Promise<boolean> {
  for (let waitedMs = 0; !condition(); ) {
    if (waitedMs >= patienceMs) return false;
    const pauseMs = Math.min(20 + waitedMs / 20, 500);
    await sleep(pauseMs);
    waitedMs += pauseMs;
  }
  return true;
}
