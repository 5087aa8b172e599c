import { join } from 'node:path';
import { cliLaunch } from '../../controller/contract/launch.ts';
import { type HeadlessLaunch, holdOwnCode, restartSignal } from '../../controller/service/entry.ts';
import { Failure } from '../client/failure.ts';
import type { Command, Invocation } from '../command.ts';
import { readPassphrase } from '../passphrase-input.ts';
import { withStoreRuntime } from '../runtime.ts';
import { printsToJournal } from '../service/journal.ts';
import { describeFirstLink, placeHelp, placeOf, placeOptions } from '../service/place.ts';

const launches: HeadlessLaunch[] = ['foreground', 'background', 'systemd', 'launchd'];

export const command: Command = {
  help: `Usage: hallvi serve [options]

Runs the controller in the foreground, with no tray or window. The owner uses its page in a browser.
On a state folder that has never had an owner it prints a single-use link, which sets the owner's passphrase.

${placeHelp}
  --passphrase-file FILE   Sets the passphrase of a folder that has never had an owner. Otherwise ignored
  --launched-by HOW        Set by hallvi start for a controller with no terminal, which prints no link`,
  options: { ...placeOptions, 'launched-by': { type: 'string' }, 'passphrase-file': { type: 'string' } },
  run: (invocation) =>
    withStoreRuntime(() => {
      holdOwnCode(import.meta.dirname);
      return serve(invocation);
    }),
};

async function serve(invocation: Invocation, place = placeOf(invocation)): Promise<number> {
  const { option } = invocation;
  const headless = launches.find((launch) => launch === (option('launched-by') ?? 'foreground'));
  if (!headless) throw new Failure('usage', `--launched-by is one of ${launches.join(', ')}.`);
  const { promise: told, resolve: quit } = Promise.withResolvers<unknown>();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, quit);

  const passphraseFile = option('passphrase-file');
  const { startController } = await import('../../controller/index.ts');
  const controller = await startController({
    ...place,
    headless,
    firstPassphrase: passphraseFile === undefined ? undefined : () => readPassphrase(passphraseFile),
    startAgain: () => quit('again'),
    rendererDir: join(import.meta.dirname, 'renderer'),
    cli: cliLaunch(process, import.meta.dirname),
    // Left set, it would make every Electron program that a command starts act as Node.
    env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
    log: (line) => process.stderr.write(`${new Date().toISOString()} ${line}\n`),
  });
  const finishWork = () => void controller.finishWork().then(quit);
  process.on(restartSignal, finishWork);
  // The controller logs a crash redacted. Node would print it again as it is.
  process.on('uncaughtException', () => process.exit(1));
  try {
    const { owner, url } = controller;
    // What a service prints may be kept in a journal, so there `hallvi start` prints the link.
    const printsLink = headless === 'foreground' && !printsToJournal() && !owner.hasHadOwner();
    const link = printsLink ? `${describeFirstLink(`${url}/#setup=${owner.createLink()}`)}\n` : '';
    // One write, so that a script which has read the first line has the link too.
    process.stdout.write(`Hallvi is running at ${url}\n${link}`);
    await told;
  } finally {
    await controller.close();
  }
  process.off(restartSignal, finishWork);
  // The owner's page is still open, so the port stays even if it was chosen at random.
  return (await told) === 'again' ? serve(invocation, { ...place, port: Number(new URL(controller.url).port) }) : 0;
}
