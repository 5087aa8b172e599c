import { createScanner, type Node, type ParseError, parse, parseTree, printParseErrorCode } from 'jsonc-parser';
import { type Entry, type EntryPath, isTable, lineEndOf, type SettingsFormat } from './settings-format.ts';

const options = { allowTrailingComma: true, allowEmptyContent: true };

/** JSON as editors allow it: with comments and trailing commas. */
export const json: SettingsFormat = {
  parse(text) {
    const errors: ParseError[] = [];
    const settings: unknown = parse(text, errors, options);
    const [error] = errors;
    if (error) {
      const line = text.slice(0, error.offset).split('\n').length;
      const cause = printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&');
      throw new Error(`line ${line} is not valid JSON (${cause.toLowerCase()})`);
    }
    if (settings !== undefined && !isTable(settings)) throw new Error('it does not hold a JSON object');
    return settings ?? {};
  },
  edit,
};

// jsonc-parser's own `modify` lays out the neighbouring entry anew, and drops its comment along with ours.
function edit(text: string, [key, name]: EntryPath, entry: Entry | undefined): string {
  const root = parseTree(text, [], options);
  if (!root) {
    const lineEnd = lineEndOf(text);
    return edit(`${text.trim() ? text.trimEnd() + lineEnd : ''}{}${lineEnd}`, [key, name], entry);
  }
  const servers = propertyOf(root, key)?.children?.[1];
  if (!servers) return entry ? insert(text, root, 1, key, { [name]: entry }) : text;
  const current = propertyOf(servers, name);
  if (!current) return entry ? insert(text, servers, 2, name, entry) : text;
  if (!entry) return remove(text, servers, current);
  return splice(text, current.offset, endOf(current), write(text, 2, name, entry).trimStart());
}

/** A new property goes first, where it needs no change to any other. */
function insert(text: string, object: Node, depth: number, name: string, value: Entry): string {
  const open = object.offset + 1;
  const property = write(text, depth, name, value);
  const inside = text.slice(open, endOf(object) - 1);
  if (!inside.trim()) return splice(text, open, open + inside.length, property + newLine(text, depth - 1));
  const afterComment = open + (/^[ \t]*\/\/[^\r\n]*/.exec(inside)?.[0].length ?? 0);
  return splice(text, afterComment, afterComment, property + (object.children?.length ? ',' : ''));
}

function remove(text: string, object: Node, property: Node): string {
  const ownComma = commaAfter(text, property);
  const previous = object.children?.findLast(({ offset }) => offset < property.offset);
  const spareComma = ownComma === undefined && previous ? commaAfter(text, previous) : undefined;
  const before = dropAt(text.slice(0, property.offset), spareComma);
  const after = dropAt(text, ownComma).slice(endOf(property));

  const isEmptied = before.trimEnd().length === object.offset + 1 && /^\s*\}/.test(after);
  if (isEmptied) return before.trimEnd() + after.trimStart();
  // A line that held only the entry goes with it.
  const [lineStart, lineRest] = [/\r?\n[ \t]*$/, /^[ \t]*(?=\r?\n)/];
  return lineRest.test(after) ? before.replace(lineStart, '') + after.replace(lineRest, '') : before + after;
}

function dropAt(text: string, at: number | undefined): string {
  return at === undefined ? text : splice(text, at, at + 1, '');
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** A property on a new line, indented as the file is. */
function write(text: string, depth: number, name: string, value: Entry): string {
  const lines = `${JSON.stringify(name)}: ${JSON.stringify(value, null, indentOf(text))}`.split('\n');
  return lines.map((line) => newLine(text, depth) + line).join('');
}

const indentOf = (text: string): string => /^([ \t]+)"/m.exec(text)?.[1] ?? '  ';
const newLine = (text: string, depth: number): string => lineEndOf(text) + indentOf(text).repeat(depth);
const endOf = ({ offset, length }: Node): number => offset + length;
const splice = (text: string, from: number, to: number, put: string): string =>
  text.slice(0, from) + put + text.slice(to);

/** Of two properties with one name, the last is the one that counts. */
function propertyOf(object: Node, name: string): Node | undefined {
  return object.children?.findLast((property) => property.children?.[0]?.value === name);
}
