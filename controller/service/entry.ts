/** What a controller leaves in its state folder for other processes. Reading it opens no database. */
export { commandLine, quote } from '../hosts/quote.ts';
export { offerFirstLink } from './first-link.ts';
export { followLog, lastLogLines, logFile, startFailureSince } from './log.ts';
export { holdOwnCode } from './own-code.ts';
export { savedPort, savePort } from './port.ts';
export {
  callOffRestart,
  findRunning,
  type HeadlessLaunch,
  isRestartCalledOff,
  isStillRunning,
  type Running,
  restartSignal,
} from './running.ts';
