import { setTimeout as sleep } from 'node:timers/promises';
import { app, shell } from 'electron';
import { StartFailure } from '../controller/contract/start-failure.ts';
import type { Controller, ControllerOptions } from '../controller/index.ts';
import { findRunning, isStillRunning, type Running, savePort } from '../controller/service/entry.ts';
import { ask } from './ask.ts';

const stoppingMs = 15_000;

/** Starts the controller, offering a fix for each thing that stops it. Nothing, if the owner gives up. */
export async function startOrAsk(options: ControllerOptions): Promise<Controller | undefined> {
  // Loaded only now, so that a second launch never pays for it, and the window is painted first.
  const { startController } = await import('../controller/index.ts');
  try {
    return await startController(options);
  } catch (error) {
    if (!(error instanceof StartFailure)) throw error;
    console.error(error.message);
    return offerFix(error, options);
  }
}

async function offerFix({ kind, message }: StartFailure, options: ControllerOptions): Promise<Controller | undefined> {
  const { stateDir } = options;
  const offer = <Choice extends string>(title: string, detail: string, ...choices: Choice[]) =>
    ask({ title, detail, choices, otherwise: 'Quit' });

  switch (kind) {
    case 'port-unavailable': {
      const detail = `${message}\n\nHallvi can also take a free port and keep it from now on. Agents that were given the old address then need the new one.`;
      const choice = await offer('Hallvi’s port is taken', detail, 'Try again', 'Use a free port');
      if (choice !== 'Use a free port') return choice && startOrAsk(options);
      const controller = await startOrAsk({ ...options, port: 0 });
      if (controller) savePort(stateDir, Number(new URL(controller.url).port));
      return controller;
    }
    case 'already-running': {
      const title = 'Hallvi is already running';
      const running = findRunning(stateDir);
      if (!running) return (await offer(title, message, 'Try again')) && startOrAsk(options);
      const url = `http://127.0.0.1:${running.port}`;
      const detail = `It runs without a tray at ${url}, on the same state folder.\n\nThe app can stop it and take its place. A command that has started goes on running, and its conversation waits for Continue.`;
      const choice = await offer(title, detail, 'Open its page', 'Take its place');
      if (choice === 'Take its place') return stop(running).then(() => startOrAsk(options));
      if (choice) await shell.openExternal(url);
      return undefined;
    }
    case 'key-unavailable':
      // Chromium asks the keyring once in the life of a process.
      if (await offer('Hallvi cannot open its secrets', message, 'Try again')) app.relaunch();
      return undefined;
    case 'newer-store':
    case 'unreadable-store': {
      const title = kind === 'newer-store' ? 'This Hallvi is older than its data' : 'Hallvi cannot open its data';
      const choice = await offer(title, message, 'Show the folder', 'Try again');
      if (choice === 'Show the folder') void shell.openPath(stateDir);
      return choice && startOrAsk(options);
    }
  }
}

async function stop(running: Running): Promise<void> {
  if (isStillRunning(running)) process.kill(running.pid, 'SIGTERM');
  const deadline = Date.now() + stoppingMs;
  while (isStillRunning(running) && Date.now() < deadline) await sleep(50);
}
