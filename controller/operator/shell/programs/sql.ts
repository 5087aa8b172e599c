/** Judges SQL by its words, with strings and comments set aside. It knows PostgreSQL, MySQL and SQLite well enough for that. */
import { type Effect, readsIf, type Text, wordSet } from '../invocation.ts';

/** Each alternative matches whatever follows its first character, so the text is passed over once. */
const tokens = {
  standard:
    /\b[eE]'(?:[^'\\]|\\[\s\S])*'?|'[^']*'?|"[^"]*"?|`[^`]*`?|--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|\\[a-zA-Z!]+|\$\w*\$|\w+|\S/g,
  mysql:
    /'(?:[^'\\]|\\[\s\S])*'?|"(?:[^"\\]|\\[\s\S])*"?|`[^`]*`?|(?:--\s|#)[^\n]*|\/\*(?!M?!)[\s\S]*?(?:\*\/|$)|\\[a-zA-Z!]|\w+|\S/g,
};

const destructive = [
  /\bdrop (?:(?:foreign|temporary) )?(?:table|database|schema|owned|tablespace|keyspace|partition)\b/,
  /\bdrop (?:type|extension|domain)\b.{0,200} cascade\b/,
  /(?:^|\b(?:begin|then|loop|else) )truncate (?!\()/,
  /\bdelete (?:\S+ ){0,9}?from\b|\bthen delete\b/,
  /\b(?:replace into|insert or replace|or replace (?:table|database))\b/,
  /^alter table\b.* (?:drop (?!constraint|default|not null|index|key|primary|foreign|check|identity|expression)|delete where|truncate )/,
];
/** Changing the rows that have a given value is an edit. Anything wider overwrites data wholesale. */
const chosenRows = /\bwhere (?:(?:\S+ \. )?[a-z_]\w*|lower \)) (?:= (?:'|\d+|\$ \w+)|in \))(?: |$)/;

const readingStatement =
  /^(?:\( )*(?:select|show|explain|describe|desc|with|table|values|use|begin|commit|rollback|end|start transaction|set (?:local )?(?:search_path|statement_timeout|names|transaction))\b/;
const readingPragma =
  /^pragma (?:(?:table_x?info|table_list|index_list|index_x?info|foreign_key_list|foreign_key_check|integrity_check|quick_check)\b|(?:journal_mode|page_count|page_size|freelist_count|user_version|database_list|foreign_keys)$)/;
const writingWords = wordSet('insert update delete merge into create drop alter truncate grant call do copy lock $$');
/** A function that is not here could write. The keywords are those that a parenthesis can follow. */
const beforeParenthesis =
  wordSet(`select from where and or not in exists any all as on join using over filter by values when then
  else case having union except intersect distinct explain between like is lateral array limit group materialized
  count sum avg min max abs round ceil floor coalesce nullif ifnull if greatest least cast extract numeric decimal varchar char
  length char_length octet_length lower upper trim substr substring left right concat replace split_part format hex md5 typeof
  now date time datetime strftime date_trunc date_part date_format date_sub date_add to_char to_timestamp age
  string_agg array_agg group_concat json_agg jsonb_agg json_extract jsonb_pretty row_to_json row_number rank unnest
  generate_series version database user current_database current_setting current_schema to_regclass
  pg_size_pretty pg_database_size pg_relation_size pg_total_relation_size pg_table_size pg_indexes_size
  pg_is_in_recovery pg_postmaster_start_time pg_backend_pid pg_blocking_pids pg_get_indexdef pg_get_constraintdef`);
/** The commands of psql, mysql and sqlite3 themselves that only list things or set how they are shown. */
const clientCommand =
  /^[ \t]*(?:\\(?:d[a-zA-Z]{0,3}\+?|l\+?|list|x|c|connect|conninfo|timing|pset|echo|q|s|sf|z)|\.(?:tables|schema|indexes|databases|dbinfo|headers?|mode|width|timeout|dump|quit|exit))(?:[ \t][^\n\\`]*)?$/gm;
/** Loading a dump replaces what the database holds, and a file's name is all that shows of it. */
const dumpName = /dump|backup|restore|snapshot|\bold\b|\.(?:gz|zst|xz|bz2|bak)\b|drop|reset|truncate|wipe|purge/i;

export function sqlEffect(sql: Text, dialect: keyof typeof tokens = 'standard'): Effect {
  const text = sql.text.replace(clientCommand, ';');
  const statements = statementsOf(text, dialect);
  // SQL that a query or a pipe puts together is inside strings, where it is otherwise not looked for.
  const assembled = `${/\\gexec|\b(?:execute|prepare)\b/i.test(text) ? text : ''} ${sql.origin ?? ''}`;
  const candidates = [...statements, ...statementsOf(assembled.replace(/['"/]|--/g, ';'), dialect)];
  if (candidates.some(destroys)) return 'deletes-rows';
  return readsIf(sql.known && statements.every(onlyReads));
}

/** For SQL that a database's client reads from a file or a pipe. */
export const loadsDump = (source: string | undefined): boolean => dumpName.test(source ?? '');

/** Each is its words in lower case. A string is `'`, and a quoted name is `_`. */
function statementsOf(text: string, dialect: keyof typeof tokens): string[][] {
  const statements: string[][] = [[]];
  for (const [token] of text.matchAll(tokens[dialect])) {
    const words = statements.at(-1) as string[];
    if (/^(?:;|\\[gG])$/.test(token)) statements.push([]);
    else if (/^\$\w*\$$/.test(token)) statements.push(['$$'], []);
    else if (/^[eE]?'/.test(token) || (dialect === 'mysql' && token.startsWith('"'))) words.push("'");
    else if (/^["`]/.test(token)) words.push('_');
    else if (!/^(?:--|\/\*)/.test(token) && !(dialect === 'mysql' && token.startsWith('#')))
      words.push(token.toLowerCase());
  }
  return statements.filter((words) => words.length > 0);
}

function destroys(words: string[]): boolean {
  const statement = words.join(' ');
  if (/^(?:grant|revoke|show)\b/.test(statement) || (words[0] === 'explain' && !words.includes('analyze')))
    return false;
  const update = words.findIndex(
    (word, at) => word === 'update' && !/^(?:on|for|do|key|after|before|or)$/.test(words[at - 1] ?? ''),
  );
  const set = update < 0 ? -1 : words.indexOf('set', update);
  if (set > 0 && words.includes('=', set) && (!chosenRows.test(outsideParentheses(words)) || words.includes('or', set)))
    return true;
  return destructive.some((pattern) => pattern.test(statement));
}

function outsideParentheses(words: string[]): string {
  let depth = 0;
  return words
    .filter((word) => {
      depth += Number(word === '(') - Number(word === ')');
      return depth === 0;
    })
    .join(' ');
}

function onlyReads(words: string[]): boolean {
  const statement = words.join(' ');
  if (readingPragma.test(statement) || /^show create [\w .]+$/.test(statement)) return true;
  const writes = (word: string, at: number) =>
    writingWords.has(word) ||
    word.startsWith('\\') ||
    (words[at + 1] === '(' && /^\w/.test(word) && !beforeParenthesis.has(word));
  return readingStatement.test(statement) && !words.some(writes);
}
