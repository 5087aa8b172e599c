/** What a shell script would do, as far as its text shows. No list of programs is complete, so this guarantees nothing. */
import { limits } from '../contract/limits.ts';
import type { Risk } from '../contract/owner.ts';
import type { Effect } from './shell/invocation.ts';
import { effectsOf } from './shell/script.ts';

const destroys = (text: string): Risk => ({ kind: 'destroys-data', text });

const notes: Record<Exclude<Effect, 'reads' | 'changes'>, Risk> = {
  'deletes-files': destroys('Deletes files.'),
  'overwrites-files': destroys('Empties a file, or replaces or moves one that looks like data.'),
  'discards-work': destroys('Discards what git has no other copy of.'),
  'deletes-volumes': destroys('Deletes or replaces Docker volumes, and the data in them.'),
  'prunes-docker': destroys('Deletes stopped containers with their files, or the images that a rollback needs.'),
  'deletes-rows': destroys('Deletes or overwrites data in a database.'),
  'deletes-backups': destroys('Deletes backups, or files in remote storage.'),
  'restores-backup': destroys('Replaces data with a backup.'),
  'overwrites-disk': destroys('Overwrites a disk or a partition.'),
  'changes-root': destroys(
    'Changes owners or permissions all through /, or through a path that becomes / if a variable is empty.',
  ),
  unreadable: destroys('It is nested too deeply for Hallvi to read, so it could do anything.'),
  'opens-port': { kind: 'opens-port', text: 'May open a port to the internet.' },
  disrupts: { kind: 'disrupts', text: 'Stops or restarts something that may be serving visitors.' },
};

export function commandRisks(command: string): Risk[] {
  const effects: Set<string> = effectsOf(command);
  return Object.entries(notes).flatMap(([effect, risk]) => (effects.has(effect) ? { ...risk } : []));
}

/** True only if all of it can be parsed, and every program in it is known to change nothing when called that way. */
export function isReadOnly(command: string): boolean {
  return [...effectsOf(command)].every((effect) => effect === 'reads');
}

/** For the input of a command that runs a script, before that input has been checked. */
export function scriptOnlyReads({ command }: Record<string, unknown>): boolean {
  return typeof command === 'string' && command.length <= limits.commandCharacters && isReadOnly(command);
}
