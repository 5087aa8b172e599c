/** Finds the values that are written in a kept Compose file, and puts variables in their place. */

import { isMap, isPair, isScalar, isSeq, parseAllDocuments, type Scalar, visit } from 'yaml';
import { escapeDollars, unescapeDollars } from '../stack/mounts.ts';
import { documentsOf, type KeptFile } from './kept-files.ts';

export interface NamedValue {
  name: string;
  value: string;
}

/** A `NAME: value` or a `- NAME=value`, whose value takes in no variable. */
export interface Setting extends NamedValue {
  /** Where its text is in the file. */
  range: [start: number, end: number];
  /** The text with which it takes its value from a variable. */
  referringTo(variable: string): string;
}

/** Nothing fills in the variables of a mounted file, such as Kong's settings, whose `services` are a list. */
const composeDocumentsOf = (file: KeptFile) => documentsOf(file).filter((each) => isMap(each.get('services')));

/** Those of a Compose file, in the order in which they are written. */
export function settingsIn(file: KeptFile): Setting[] {
  const settings: Setting[] = [];
  function add(name: unknown, written: string, { range }: Scalar, prefix: string): void {
    if (!range || typeof name !== 'string' || !/^[A-Za-z_][\w.]*$/.test(name)) return;
    if (written.replaceAll('$$', '').includes('$')) return;
    // A block of several lines ends with its line break.
    const end = range[0] + file.content.slice(range[0], range[1]).trimEnd().length;
    const referringTo = (variable: string) => `"${prefix}\${${variable}}"`;
    settings.push({ name, value: written.replaceAll('$$', '$'), range: [range[0], end], referringTo });
  }
  for (const document of composeDocumentsOf(file)) {
    visit(document, {
      Pair(_key, { key, value }) {
        if (!isScalar(key) || !isScalar(value)) return;
        // A file's text is not interpolated by everything that reads it.
        if (key.value !== 'content') add(key.value, value.source ?? '', value, '');
      },
      Scalar(key, item) {
        const [, name, written = ''] = (typeof key === 'number' && /^([\w.]+)=(.*)$/s.exec(item.source ?? '')) || [];
        add(name, written, item, `${name}=`);
      },
    });
  }
  return settings;
}

export const isCommandKey = (key: unknown): boolean => key === 'command' || key === 'entrypoint' || key === 'test';

/** The words of each command and health check, as they are written. */
export function commandsIn(file: KeptFile): string[] {
  const commands: string[] = [];
  for (const document of composeDocumentsOf(file)) {
    visit(document, {
      Pair(_key, { key, value }) {
        if (!isScalar(key) || !isCommandKey(key.value)) return;
        const words = isSeq(value) ? value.items : [value];
        commands.push(words.map((word) => (isScalar(word) ? word.source : '')).join(' '));
      },
    });
  }
  return commands;
}

const passwordFlag =
  /(?<!\S)--((?:[a-z]{1,20}[.-]){0,4}(?:password|requirepass|masterauth|secret|token|(?:api|master)-key))[= ]["']?(?![-/])((?:[^\s"'$;]|\$\$){6,500})(?![^\s"';])/g;

/** What commands give to flags such as `--requirepass`, each named after its flag. */
export function passwordFlagsIn(file: KeptFile): NamedValue[] {
  return commandsIn(file).flatMap((command) =>
    Array.from(command.matchAll(passwordFlag), ([, flag = '', written = '']) => ({
      name: /requirepass|masterauth/.test(flag) ? 'REDIS_PASSWORD' : flag,
      value: unescapeDollars(written),
    })),
  );
}

/** Writes `${NAME}` wherever a value of the file has one of these texts. The rest stays as its owner wrote it. */
export function referTo(file: KeptFile, values: NamedValue[], { onlyInCommands = false } = {}): KeptFile {
  const { path, content } = file;
  const names = new Map(values.map(({ name, value }) => [escapeDollars(value), name]));
  const texts = [...names.keys()].sort((a, b) => b.length - a.length).map((it) => it.replace(/[^\w\s]/g, '\\$&'));
  // A variable's name is passed over, even if it holds one of the texts.
  const pattern = new RegExp([...texts, String.raw`\$\$|\$\{?\w+`].join('|'), 'g');
  const referring = (text: string) =>
    text.replace(pattern, (found) => (names.has(found) ? `\${${names.get(found)}}` : found));
  let written = '';
  let at = 0;
  for (const document of onlyInCommands ? composeDocumentsOf(file) : parseAllDocuments(content)) {
    visit(document, {
      Scalar(key, { source = '', range, type }, above) {
        const isInCommand = above.some((it) => isPair(it) && isScalar(it.key) && isCommandKey(it.key.value));
        if (key === 'key' || !range || (onlyInCommands && !isInCommand) || referring(source) === source) return;
        // A block of several lines ends with its line break.
        const text = content.slice(range[0], range[1]).trimEnd();
        const keepsLines =
          type === 'BLOCK_LITERAL' && ![...names.keys()].some((it) => it.includes('\n') && source.includes(it));
        written += content.slice(at, range[0]) + (keepsLines ? referring(text) : JSON.stringify(referring(source)));
        at = range[0] + text.length;
      },
    });
  }
  return { path, content: written + content.slice(at) };
}
