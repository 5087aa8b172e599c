/** The same words are the same request, whichever editor or shell wrote them. */
export function normalizeMessage(text: string): string {
  return text.replace(/\r\n?/g, '\n').trim();
}

/** The start of `text`, never ending in half a character. */
export function head(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, length).replace(/[\uD800-\uDBFF]$/, '');
}

/** `text`, or its start and an ellipsis if it is longer than `length`. */
export function clipped(text: string, length: number): string {
  return text.length <= length ? text : `${head(text, length)}…`;
}

/** The end of `text`, never starting with half a character. */
export function tail(text: string, length: number): string {
  return text.length <= length ? text : text.slice(-length).replace(/^[\uDC00-\uDFFF]/, '');
}

/** A number and its noun, such as "1 line" or "3,000 lines". */
export function counted(count: number, one: string, many = `${one}s`): string {
  // The first use of a locale loads its data, which an idle controller can do without.
  return `${count < 1_000 ? count : count.toLocaleString('en')} ${count === 1 ? one : many}`;
}

/** In powers of 1,024, as `df` and `free` count. */
export function size(bytes: number): string {
  if (bytes >= 2 ** 30) return `${(bytes / 2 ** 30).toFixed(1)} GB`;
  return bytes > 0 && bytes < 2 ** 20 ? `${Math.ceil(bytes / 1_024)} KB` : `${Math.round(bytes / 2 ** 20)} MB`;
}

const escapeSequence =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: control characters are what it finds
  /(?:\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[ -/]*[0-~])/g;

/** Text from a server or a model, without anything that a terminal would act on. */
export function plainText(text: string): string {
  return text
    .replace(escapeSequence, '')
    .replace(/\r+\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, '');
}

/** One character that draws nothing, passes for a space or reorders its neighbours. */
export const hiddenCharacter = /([^\P{C}\n\t]|[^\P{Z} ]|\p{Default_Ignorable_Code_Point}|\u2800)/u;

export function codePointLabel(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
}

/** UTF-16 is known by its byte order mark, or by the zero half of a first character that is ASCII. */
export function encodingOf([first, second]: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== undefined)) return 'utf-16be';
  return 'utf-8';
}

/** The text of a file as Windows or any editor saves it. Bytes that cannot be read become U+FFFD. */
export function decodeSaved(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

/** The text up to its first space or line break, and the rest, trimmed. */
export function splitFirstWord(text: string): [word: string, rest: string] {
  const [word = ''] = text.split(/\s/, 1);
  return [word, text.slice(word.length).trim()];
}
