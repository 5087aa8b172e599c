/** A program may print a value wrapped, coloured or escaped. Each reading of its output undoes more of that. */
import { unescape as percentDecode } from 'node:querystring';

export interface Reading {
  text: string;
  /** Where the character at this position starts and ends in the output. */
  source(position: number): { start: number; end: number };
}

/**
 * What a program may put inside a value without changing how it reads: line breaks with the indentation after them, as
 * in YAML, and colours, as when grep marks its match. An unfinished text can end half way through a colour.
 */
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour starts with one
const layout = /[\r\n\x85\u2028\u2029] *|\x1b(?:\[[\d;:]*[mK]|\(B|[[(]?[\d;:]*$)/g;

/** The escapes of JSON, YAML, env files and shells. The group is one that an unfinished text ends half way through. */
const backslashEscape =
  /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[0-3][0-7]{2}(?:\\[23][0-7]{2})*|((?:[xuU][\da-fA-F]{0,7})?$)|.)/gs;

const namedEscapes: Record<string, string> = {
  a: '\x07',
  b: '\b',
  e: '\x1b',
  E: '\x1b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
  N: '\x85',
  _: '\xa0',
  L: '\u2028',
  P: '\u2029',
};

/** One character of a URL. Programs differ in which they leave as they are. */
const percentEscape =
  /%[0-7][\da-f]|%(?:[cd]|e\w%[89ab]|f\w%[89ab]\w%[89ab])\w%[89ab][\da-f]|((?:%[89a-f]\w){0,3}%\w{0,2}$)/gi;
/** What a page's template writes for the characters that mean something in HTML. */
const htmlEscape = /&(?:amp|lt|gt|quot|apos|#\d{2,3}|#x[\da-f]{2});|(&#?\w{0,4}$)/gi;
const namedEntities: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** Two, for a JSON log line that quotes JSON or an env file. */
const deepestEscaping = 2;

export const withoutLayout = (text: string): string => text.replace(layout, '');

/** YAML may fold a long line at any space, so with `spaced` a line break is also read as one. */
export function readingsOf(output: string, spaced: boolean): Reading[] {
  const plain: Reading = { text: output, source: (start) => ({ start, end: start + 1 }) };
  const unfolded = spaced && output.includes('\n ') ? [rewrite(plain, /\n +/g, () => ' ')] : [];
  const decoded = [rewrite(plain, percentEscape, fromUrl), rewrite(plain, htmlEscape, fromHtml)];
  return [plain, ...unfolded, ...decoded.filter(({ text }) => text !== output)].flatMap(unescapings);
}

const fromUrl: Replace = (sequence, unfinished) => (unfinished ? '' : percentDecode(sequence));

function fromHtml(entity: string, unfinished: string | undefined): string {
  if (unfinished) return '';
  const name = entity.slice(1, -1).toLowerCase();
  return namedEntities[name] ?? String.fromCharCode(Number(name.replace('#', '0')));
}

function unescapings(from: Reading): Reading[] {
  let reading = rewrite(from, layout, () => '');
  const readings = [reading];
  while (readings.length <= deepestEscaping && reading.text.includes('\\')) {
    reading = rewrite(rewrite(reading, backslashEscape, unescaped), layout, () => '');
    readings.push(reading);
  }
  return readings;
}

function unescaped(sequence: string, unfinished: string | undefined): string {
  if (unfinished !== undefined) return '';
  const mark = sequence.charAt(1);
  if (sequence.length === 2) return namedEscapes[mark] ?? mark;
  if ('xuU'.includes(mark)) return String.fromCodePoint(Number.parseInt(sequence.slice(2), 16));
  // Bash writes each byte of a character in octal.
  const bytes = sequence.slice(1).split('\\');
  return Buffer.from(bytes.map((digits) => Number.parseInt(digits, 8))).toString();
}

type Replace = (found: string, group: string | undefined) => string;

/** Most texts hold no secret, so the table of positions is built on first use. */
function rewrite(from: Reading, pattern: RegExp, replace: Replace): Reading {
  const text = from.text.replace(pattern, replace);
  let table: { first: Uint32Array; last: Uint32Array } | undefined;

  function buildTable() {
    const [first, last] = [new Uint32Array(text.length), new Uint32Array(text.length)];
    let [at, next] = [0, 0];
    const copyUpTo = (end: number) => {
      for (; at < end; at++, next++) first[next] = last[next] = at;
    };
    for (const { 0: found, 1: group, index } of from.text.matchAll(pattern)) {
      copyUpTo(index);
      at += found.length;
      const end = next + replace(found, group).length;
      first.fill(index, next, end);
      last.fill(at - 1, next, end);
      next = end;
    }
    copyUpTo(from.text.length);
    return { first, last };
  }

  return {
    text,
    source(position) {
      table ??= buildTable();
      return { start: from.source(table.first[position] ?? 0).start, end: from.source(table.last[position] ?? 0).end };
    },
  };
}
