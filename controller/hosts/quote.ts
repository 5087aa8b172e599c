/** The one way text enters a shell script: as a single word that the shell takes literally. */
export function quote(text: string): string {
  if (text.includes('\0')) throw new Error('A shell script cannot hold a NUL character.');
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** A program and its arguments as a person would type them, with quotes only where a word needs them. */
export const commandLine = (words: string[]): string =>
  words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quote(word))).join(' ');
