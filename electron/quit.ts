import { app } from 'electron';
import type { OwnerApplication } from '../controller/contract/owner.ts';
import type { Controller } from '../controller/index.ts';
import { restartSignal } from '../controller/service/entry.ts';
import { ask } from './ask.ts';

/** The owner's Quit. Logging out and `hallvi stop` never ask, since nobody may be there to answer. */
export async function askBeforeQuitting({ overview }: Controller): Promise<void> {
  const interrupted = overview().applications.flatMap(workOf);
  const agreed =
    interrupted.length === 0 ||
    (await ask({
      title: 'Quit and interrupt this work?',
      detail: `${interrupted.join('\n')}\n\nA command that has started goes on running on its server. Nothing else happens until you open Hallvi and choose Continue or Stop.`,
      choices: ['Quit'],
      otherwise: 'Keep running',
    }));
  if (agreed) app.quit();
}

function workOf({ name, conversations, approvals }: OwnerApplication): string[] {
  return conversations
    .filter(({ status }) => status === 'working')
    .map(({ id, kind }) => {
      if (approvals.some(({ chatId }) => chatId === id)) return `• ${name}: a call waits for your approval`;
      return `• ${name}: ${kind === 'main' ? 'work is running' : 'Pi is answering in a side conversation'}`;
    });
}

/** However the app is told to quit, the controller closes first. Call it once Electron has set its own signal handlers. */
export function closeOnQuit(controller: Controller, stopPresenting: () => void): void {
  app.on('before-quit', (event) => event.preventDefault());
  app.once('before-quit', () => {
    stopPresenting();
    controller
      .close()
      .catch(console.error)
      .finally(() => app.exit(0));
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => app.quit());
  process.on(restartSignal, () => void controller.finishWork().then(() => app.quit()));
}
