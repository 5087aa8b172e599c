/** A failure gives its cause and its fix, and then a program's own text. Agents get all of it; the screens fold the last away. */
import { plainText } from './text.ts';

type Program = 'ssh' | 'git' | 'Docker' | 'restic' | 'curl' | 'The server';

const quotation = /\s*((?:ssh|git|Docker|restic|curl|The server) said: “[^”]*”)/g;

/** The quotation marks end it, so that sentences which a caller adds after it stay in view. Empty if it said nothing. */
export function programSaid(program: Program, text: string): string {
  const said = plainText(text).trim().replaceAll('”', '"');
  return said && `${program} said: “${said}”`;
}

export function splitProgramText(message: string): { sentences: string; detail: string } {
  const quotations = Array.from(message.matchAll(quotation), ([, said]) => said);
  return { sentences: message.replace(quotation, '').trim(), detail: quotations.join('\n') };
}
