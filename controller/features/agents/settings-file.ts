import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { messageOf, Refusal } from '../../contract/refusal.ts';
import { findStraySpace } from '../../contract/stray-space.ts';
import { replaceFile } from '../../service/files.ts';
import { type Entry, type EntryPath, isTable, type SettingsFormat } from './settings-format.ts';

export interface SettingsFile {
  entry: Entry | undefined;
  /** Sets the entry, or removes it. */
  save(entry: Entry | undefined): void;
}

const byteOrderMark = '\uFEFF';

/** One server's entry in another program's settings. A file that is not understood is refused, and never written. */
export function openSettings(file: string, format: SettingsFormat, path: EntryPath): SettingsFile {
  const leftAlone = <Result>(work: () => Result): Result => {
    try {
      return work();
    } catch (error) {
      throw new Refusal(409, `${file} was left alone: ${messageOf(error)}. Fix that, or edit the file by hand.`);
    }
  };
  const saved = leftAlone(() => readText(file));
  const mark = saved.startsWith(byteOrderMark) ? byteOrderMark : '';
  const text = saved.slice(mark.length);
  const before = leftAlone(() => split(parseNamingSpaces(format, text), path));

  return {
    entry: before.entry,
    save: (entry) =>
      leftAlone(() => {
        const edited = format.edit(text, path, entry);
        if (!holdsOnly(() => split(format.parse(edited), path), { ...before, entry }))
          throw new Error(`"${path[0]}" is written in a way that Hallvi cannot change safely`);
        const target = followLinks(file);
        const mode = (statSync(target, { throwIfNoEntry: false })?.mode ?? 0o600) & 0o777;
        if (!(mode & 0o200)) throw new Error('it is read-only');
        replaceFile(target, mark + edited, mode);
      }),
  };
}

function parseNamingSpaces({ parse }: SettingsFormat, text: string): Entry {
  try {
    return parse(text);
  } catch (error) {
    throw new Error(findStraySpace(text, parse) ?? messageOf(error));
  }
}

function readText(file: string): string {
  if (!statSync(file, { throwIfNoEntry: false })) return '';
  const bytes = readFileSync(file);
  const text = bytes.toString('utf8');
  if (text.includes('\0') || !bytes.equals(Buffer.from(text))) throw new Error('it is not saved as UTF-8');
  return text;
}

interface Parts {
  entry: Entry | undefined;
  otherServers: Entry;
  otherSettings: Entry;
}

function split(settings: Entry, [key, name]: EntryPath): Parts {
  const { [key]: servers = {}, ...otherSettings } = settings;
  if (!isTable(servers)) throw new Error(`"${key}" does not hold servers by name`);
  const { [name]: entry, ...otherServers } = servers;
  if (entry !== undefined && !isTable(entry)) throw new Error(`"${key}.${name}" is not a server`);
  return { entry, otherServers, otherSettings };
}

/** The edit is read back before it is saved, so a mistake in it costs a refusal and never the owner's settings. */
function holdsOnly(readBack: () => Parts, wanted: Parts): boolean {
  try {
    // Cloning gives both sides the same prototypes, which a parser's tables may lack.
    return isDeepStrictEqual(structuredClone(readBack()), structuredClone(wanted));
  } catch {
    return false;
  }
}

/** Settings are often a link into a dotfiles repository, and may be one whose target is not there yet. */
function followLinks(file: string): string {
  if (existsSync(file)) return realpathSync(file);
  if (!lstatSync(file, { throwIfNoEntry: false })) return file;
  return followLinks(resolve(realpathSync(dirname(file)), readlinkSync(file)));
}
