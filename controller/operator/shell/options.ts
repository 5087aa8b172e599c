import { type Text, wordSet } from './invocation.ts';

/** Each method takes a list of spellings, such as `-v --volumes`. */
export interface Options {
  has(spellings: string): boolean;
  values(spellings: string): Text[];
  operands: Text[];
  /** The text of the operands. */
  words: string[];
}

type Valued = string | ((option: string) => boolean);

/** Reads arguments as getopt does. `valued` lists the options that take a value. */
export function optionsOf(args: Text[], valued: Valued = ''): Options {
  return read(args, valued, false);
}

/** For a program that starts another, or has subcommands: its own options end at the first operand. */
export function leadingOptionsOf(args: Text[], valued: Valued = ''): Options {
  return read(args, valued, true);
}

// Node's parseArgs is quadratic in a group such as -vvv…, and cannot stop at the first operand.
function read(args: Text[], valued: Valued, stopsAtOperand: boolean): Options {
  const takesValue = typeof valued === 'string' ? isIn(wordSet(valued)) : valued;
  const found = new Map<string, Text[]>();
  const operands: Text[] = [];
  const note = (option: string, value?: Text) => {
    const values = found.get(option) ?? [];
    if (value) values.push(value);
    found.set(option, values);
  };

  let ended = false;
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] as Text;
    const { text } = arg;
    const from = (start: number): Text => ({ ...arg, text: text.slice(start) });
    if (ended || text === '-' || !text.startsWith('-')) {
      operands.push(arg);
      ended ||= stopsAtOperand;
    } else if (text === '--') ended = true;
    else if (text.startsWith('--')) {
      const equals = text.indexOf('=');
      if (equals > 0) note(text.slice(0, equals), from(equals + 1));
      else note(text, takesValue(text) ? args[++at] : undefined);
    } else if (text.length > 2 && typeof valued === 'string' && takesValue(text)) note(text, args[++at]);
    else {
      for (let letter = 1; letter < text.length; letter++) {
        const option = `-${text[letter]}`;
        const valueFollows = takesValue(option);
        note(option, valueFollows ? (letter + 1 < text.length ? from(letter + 1) : args[++at]) : undefined);
        if (valueFollows) break;
      }
    }
  }
  return {
    has: (spellings) => [...wordSet(spellings)].some(isIn(found)),
    values: (spellings) => [...wordSet(spellings)].flatMap((option) => found.get(option) ?? []),
    operands,
    words: operands.map(({ text }) => text),
  };
}

const isIn = (all: { has(name: string): boolean }) => (name: string) => all.has(name);
