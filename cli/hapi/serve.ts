import { setImmediate as nextTurn } from 'node:timers/promises';
import { HapiFailure, openCopilot } from '../../controller/hapi/entry.ts';
import { Failure } from '../client/failure.ts';
import { createServer } from './server.ts';
import { stdioTransport } from './transport.ts';

/** Serves until the host hangs up or a signal comes. */
export async function serve(): Promise<number> {
  process.umask(0o077);
  const warn = (line: string) => process.stderr.write(`hallvi: ${line}\n`);
  const copilot = await openCopilot(process.env, warn).catch((error) => {
    throw error instanceof HapiFailure ? new Failure('failed', `${error.message} (${error.code})`) : error;
  });
  const server = createServer(copilot);
  server.onerror = ({ message }) => warn(message);

  const { promise: quitting, resolve: quit } = Promise.withResolvers<unknown>();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, quit);
  // A change that is under way is seen through, so that its record says how it ended.
  process.stdin.once('end', () => nextTurn().then(copilot.idle).then(quit));
  await server.connect(stdioTransport());
  await quitting;

  await copilot.close();
  // Lets the last answers and the terminals' close frames out. A Hub that has gone silent is not waited for.
  await nextTurn();
  process.stdin.destroy();
  process.stdout.write('', () => setTimeout(() => process.exit(0), 500).unref());
  return 0;
}
