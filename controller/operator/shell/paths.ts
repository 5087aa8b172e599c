/** Judges a path by its name alone, since the script is read on another computer, before it runs. */
import { basename, join } from 'node:path/posix';
import type { Effect, Place } from './invocation.ts';

const stream = /^\/dev\/(?:null|stdout|stderr|tty|fd\/[12])$/;
const disk = /^\/dev\/(?:[shv]d|xvd|nvme|r?disk|mapper|md\d|mmcblk|dm-)/;
const temporaryPath = /^(?:\/tmp|\/var\/tmp|\/dev|\/proc|\/run|\$TMPDIR)(?:\/|$)|\.(?:pid|lock)$/;
const databaseFile = /\.(?:db3?|sqlite3?|duckdb|rdb|aof|ibd|mdb|wt|bolt|kdbx)(?:-wal|-shm)?$/i;
const recordsFile = /(?<!config|settings|status|package)\.(?:jsonl?|ndjson|[ct]sv|dat)$/i;
const databaseFolder = /(?:^|\/)(?:pgdata|var\/lib\/(?:postgres\w*|mysql|mariadb|redis|mongo\w*|clickhouse))(?:\/|$)/i;
const dataFolder =
  /(?:^|\/)(?:(?:\w{0,30}[_-]|db)?data|uploads?|storage|media|attachments|volumes|wp-content)(?:\/|$)/i;
const codeFolder = /(?:^|\/)wp-content\/(?:plugins|themes)(?:\/|$)/;
const logFolder = /^\/var\/log\/|(?:^|\/)logs?\/[^/]*\.log$/;
const logName = /\.log$|^nohup\.out$/;
/** Databases and queues number the logs that hold their data. */
const numberedLog = /(?:^|[.-])\d{6,}(?:\.log)?$/;
const backupFolder = /(?:^|\/)(?:backups?|dumps|snapshots)\//i;
const backupName =
  /(?:^|[^a-z])(?:bak|backups?|copy|old|orig|before|snapshot|export|new|tmp|test)(?:[^a-z]|$)|\d{4}-?\d\d-?\d\d/i;

/** Only its end is kept, so that a script of nothing but `cd` does not build an ever longer path. */
export function resolve({ folder }: Place, path: string): string {
  return join(/^[/~$]/.test(path) ? '' : folder, path).slice(-1_000);
}

const isDisposable = (path: string) =>
  temporaryPath.test(path) || backupFolder.test(path) || backupName.test(basename(path));

/** A folder that holds an application's data, or anything in one. */
export function isInData(place: Place, given: string): boolean {
  const path = resolve(place, given);
  if (place.dataMounts.some((mount) => `${path}/`.startsWith(join(mount, '/')))) return true;
  return !isDisposable(path) && !codeFolder.test(path) && (dataFolder.test(path) || databaseFolder.test(path));
}

/** A data folder itself or all that is in it, rather than one file there. */
export function isDataFolder(place: Place, given: string): boolean {
  const path = resolve(place, given.replace(/\/\*$/, ''));
  return isInData(place, path) && !isInData(place, join(path, '..'));
}

export function isDatabaseFile(place: Place, given: string): boolean {
  const path = resolve(place, given);
  return !isDisposable(path) && (databaseFile.test(path) || (databaseFolder.test(path) && !/\.c(?:on|n)f$/.test(path)));
}

export function isLog(place: Place, given: string): boolean {
  const path = resolve(place, given);
  if (numberedLog.test(basename(path)) || isDatabaseFile(place, given)) return false;
  return logFolder.test(path) || (logName.test(basename(path)) && !isInData(place, given));
}

/** Emptying any file but a log counts wherever it is, since losing the content is its whole purpose. */
export function writeTo(place: Place, given: string, how: 'append' | 'replace' | 'empty' = 'replace'): Effect {
  const path = resolve(place, given);
  if (stream.test(path)) return 'reads';
  if (disk.test(path)) return 'overwrites-disk';
  const loses =
    isDatabaseFile(place, given) ||
    (how === 'replace' && recordsFile.test(path) && isInData(place, given)) ||
    (how === 'empty' && !temporaryPath.test(path) && !isLog(place, given));
  return loses ? 'overwrites-files' : 'changes';
}
