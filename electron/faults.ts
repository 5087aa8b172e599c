import { ask } from './ask.ts';

/**
 * Takes over from Electron, whose own box for an uncaught error shows it unredacted and holds the controller up until
 * somebody closes it. The controller has logged the error by the time it gets here.
 */
export function answerFaults(startAgain: () => void): void {
  let asking = false;
  // Electron only prints these, where nobody reads them.
  process.on('unhandledRejection', (reason) => {
    throw reason;
  });
  process.on('uncaughtException', async () => {
    if (asking) return;
    asking = true;
    const choice = await ask({
      title: 'Hallvi hit a fault of its own',
      detail:
        'It is still running, but part of it may have stopped. Settings, under Logs, has the cause.\n\nRestarting interrupts running work until you choose Continue.',
      choices: ['Restart'],
      otherwise: 'Keep running',
    });
    asking = false;
    if (choice) startAgain();
  });
}
