/**
 * Tells a lost or damaged store from a new installation. A secrets key is made only once the store has its tables, so a
 * key with no such store beside it means that the store was lost.
 */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import Database from 'better-sqlite3';
import { StartFailure } from '../contract/start-failure.ts';
import { keyFiles } from './key-files.ts';

const hasKey = (file: string) => Object.values(keyFiles(dirname(file))).some(existsSync);

/** Runs before SQLite opens the file, since it would create a missing one and delete the log of an empty one. */
export function refuseLostStore(file: string): void {
  const size = statSync(file, { throwIfNoEntry: false })?.size;
  if (!size && hasKey(file)) throw lostStore(file, size === undefined ? 'missing' : 'empty');
}

/** Reads every page, because writing to a damaged file would spread the damage. */
export function refuseDamagedStore(db: Database.Database): void {
  if (db.pragma('user_version', { simple: true }) === 0 && hasKey(db.name)) throw lostStore(db.name, 'empty');
  const found = String(db.pragma('quick_check(1)', { simple: true }));
  if (found !== 'ok') throw damagedStore(db.name, found.split('\n').at(-1) ?? found);
}

export function isDamage(error: unknown): boolean {
  return error instanceof Database.SqliteError && /^SQLITE_(CORRUPT|NOTADB)/.test(error.code);
}

export function damagedStore(file: string, cause: string): StartFailure {
  return new StartFailure(
    'unreadable-store',
    `Hallvi cannot open ${file}: ${cause}. The file is damaged. ${nextSteps(file)}`,
  );
}

function lostStore(file: string, state: 'missing' | 'empty'): StartFailure {
  return new StartFailure(
    'unreadable-store',
    `${file} is ${state}, but the secrets key beside it shows that Hallvi has kept data here, so it did not start. ${nextSteps(file)}`,
  );
}

function nextSteps(file: string): string {
  const [folder, name] = [dirname(file), basename(file)];
  const copy = readdirSync(folder)
    .filter((each) => each.startsWith(`${name}.format-`))
    .sort(new Intl.Collator('en', { numeric: true }).compare)
    .at(-1);
  const day = copy && statSync(`${folder}/${copy}`).mtime.toISOString().slice(0, 10);
  return [
    `Keep a copy of the folder, then replace ${name} and any ${name}-wal with those from a backup.`,
    copy && `Without one, ${copy} has the data as it was before the upgrade on ${day}.`,
    `To import an export or start afresh, rename the folder ${folder} first.`,
    'Applications on your servers are not affected.',
  ]
    .filter(Boolean)
    .join(' ');
}
