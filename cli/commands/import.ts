import { open } from 'node:fs/promises';
import { homedir } from 'node:os';
import { messageOf } from '../../controller/contract/refusal.ts';
import { dateAndTime } from '../../controller/contract/time.ts';
import { Failure } from '../client/failure.ts';
import { type Command, type Invocation, jsonHelp, jsonOption } from '../command.ts';
import { askPassphrase } from '../passphrase-input.ts';
import { withStoreRuntime } from '../runtime.ts';
import { placeOf, stateDirHelp, stateDirOption } from '../service/place.ts';

export const command: Command = {
  help: `Usage: hallvi import FILE [options]

Sets this computer up from a file that hallvi export, or Settings, saved on another. Run it before Hallvi first starts:
it refuses a state folder that has an owner.

  --passphrase-file FILE   Holds the passphrase that seals the file. Default: ask
${stateDirHelp}
${jsonHelp}`,
  options: { ...stateDirOption, ...jsonOption, 'passphrase-file': { type: 'string' } },
  run: (invocation) => withStoreRuntime(() => importState(invocation)),
};

async function importState(invocation: Invocation): Promise<number> {
  const [name, ...more] = invocation.words;
  if (!name || more.length > 0) throw new Failure('usage', 'Name one file to import.');
  const { stateDir } = placeOf({ ...invocation, words: [] });
  const file = await open(name).catch((error) => {
    throw new Failure('failed', `${name} cannot be read. ${messageOf(error)}`);
  });
  const { importIntoNewFolder } = await import('../../controller/features/export-import/entry.ts');
  const summary = await importIntoNewFolder(
    file.createReadStream(),
    () => askPassphrase(invocation, 'passphrase-file', 'The file’s passphrase'),
    { stateDir, home: homedir() },
  ).finally(() => file.close());
  invocation.print({ stateDir, ...summary }, ({ applications, exportedAt, notes }) =>
    [
      `Imported the state of ${dateAndTime(exportedAt)}, with ${applications.join(', ') || 'no applications'}.`,
      ...notes.map((note) => `- ${note}`),
      'Quit Hallvi on the old computer, then run hallvi start here.',
    ].join('\n'),
  );
  return 0;
}
