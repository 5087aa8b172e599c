import { parse, stringify, TomlError } from 'smol-toml';
import { type Entry, type EntryPath, isTable, lineEndOf, type SettingsFormat } from './settings-format.ts';

interface Statement {
  text: string;
  isHeader: boolean;
  /** It defines the entry, or a part of it, and nothing else. */
  isOurs: boolean;
}

const read = (text: string): Entry => parse(text, { integersAsBigInt: 'asNeeded' });

export const toml: SettingsFormat = {
  parse(text) {
    try {
      return read(text);
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      // The rest of the message quotes the file, which may hold other servers' tokens.
      const [cause] = error.message.replace('Invalid TOML document: ', '').split('\n');
      throw new Error(`line ${error.line} is not valid TOML (${cause})`);
    }
  },

  edit(text, path, entry) {
    const lineEnd = lineEndOf(text);
    const statements = statementsOf(text, path);
    let table = entry ? `${stringify({ [path[0]]: { [path[1]]: entry } }).trim()}\n`.replaceAll('\n', lineEnd) : '';
    let edited = '';
    for (const statement of statements) {
      if (!statement.isOurs) edited += statement.text;
      else if (statement.isHeader && table) [edited, table] = [edited + table, ''];
      // The blank line that set one of our tables apart goes with it.
      else if (statement.isHeader) edited = edited.replace(/(?<=\n)\r?\n$/, '');
    }
    if (!table) return edited;
    return edited.trim() ? `${edited.endsWith('\n') ? edited : edited + lineEnd}${lineEnd}${table}` : table;
  },
};

/** No TOML library for Node edits in place, so the parser tells where each statement ends: where it first parses. */
function statementsOf(text: string, [key, name]: EntryPath): Statement[] {
  const statements: Statement[] = [];
  let header = '';
  let pending = '';
  for (const line of text.split(/(?<=\n)/)) {
    pending += line;
    if (!parses(pending)) continue;
    const isHeader = pending.trimStart().startsWith('[');
    const saysSomething = Object.keys(read(pending)).length > 0;
    if (isHeader) header = pending;
    const servers = read(isHeader ? header : header + pending)[key];
    const isOurs = saysSomething && isTable(servers) && Object.keys(servers).join() === name;
    statements.push({ text: pending, isHeader, isOurs });
    pending = '';
  }
  return statements;
}

function parses(text: string): boolean {
  try {
    return Boolean(read(text));
  } catch {
    return false;
  }
}
