/** The types that the reader of scripts shares with the rules for programs. */

/** `changes` is anything that is neither shown to only read nor known to be dangerous. risks.ts has a sentence for each of the others. */
export type Effect =
  | 'reads'
  | 'changes'
  | 'deletes-files'
  | 'overwrites-files'
  | 'discards-work'
  | 'deletes-volumes'
  | 'prunes-docker'
  | 'deletes-rows'
  | 'deletes-backups'
  | 'restores-backup'
  | 'overwrites-disk'
  | 'changes-root'
  | 'unreadable'
  | 'opens-port'
  | 'disrupts';

/** A word after expansion, or what flows through a pipe. */
export interface Text {
  text: string;
  /** False if part of it is decided only when the script runs. That part stands in `text` as `$NAME` or `$_`. */
  known: boolean;
  /** What the unknown part is made from: a file's name, or the words and input of the commands that print it. */
  origin?: string;
}

export const literal = (text: string): Text => ({ text, known: true });
export const unknown = (origin = ''): Text => ({ text: '$_', known: false, origin });

export function joined(texts: Text[], separator = ''): Text {
  const all: Required<Text> = { text: '', known: true, origin: '' };
  // Adding strings copies nothing, unlike Array.join, so a long pipeline does not copy its input at each step.
  for (const [at, { text, known, origin }] of texts.entries()) {
    all.text += at > 0 ? separator + text : text;
    all.known &&= known;
    if (origin) all.origin += ` ${origin}`;
  }
  return all;
}

/** Where paths are resolved. */
export interface Place {
  /** Empty for the folder that the script starts in. */
  folder: string;
  /** Where a container mounts data. */
  dataMounts: string[];
}

/** One program being started. What a rule has it `run` or read as a `script` counts towards the whole script's effects. */
export interface Invocation {
  /** Without its folder. */
  name: string;
  /** As it was written. */
  path: string;
  args: Text[];
  place: Place;
  /** Its standard input. */
  input(): Text;
  run(words: Text[], place?: Place): void;
  /** For words of which some may be a command, as the strings in a piece of code are. */
  search(words: Text[]): void;
  /** `parameters` begin with `$1`. */
  script(source: Text, parameters?: Text[]): void;
}

export type Rule = (call: Invocation) => Effect | Effect[];

/** A key lists the names of the programs that share its rule. */
export type Programs = Record<string, Rule>;

export const readsIf = (shown: unknown): Effect => (shown ? 'reads' : 'changes');

export const wordSet = (list: string): Set<string> => new Set(list.trim().split(/\s+/));
