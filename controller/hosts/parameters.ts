import { quote } from './quote.ts';

/** Gives a program from remote/ its parameters, as a header of quoted variables. False is an empty one. */
export function withParameters(program: string, parameters: Record<string, string | number | boolean>): string {
  const header = Object.entries(parameters).map(
    ([name, value]) => `${name}=${quote(value === true ? 'yes' : value === false ? '' : String(value))}\n`,
  );
  return header.join('') + program;
}

/** A list for a parameter that the program reads with `eval`. */
export const quotedWords = (words: string[]): string => words.map(quote).join(' ');
