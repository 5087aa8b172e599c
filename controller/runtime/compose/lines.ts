/** The lines that Hallvi writes for the programs on a server, and those that they print. */
import type { z } from 'zod';

export const asLines = (items: string[]): string => items.map((item) => `${item}\n`).join('');

/** The rest of each line that begins with this word and a space. */
export const linesAfter = (lines: string[], word: string): string[] =>
  lines.flatMap((line) => (line.startsWith(`${word} `) ? line.slice(word.length + 1) : []));

/** A line that is not such JSON is left out, since a power cut may have torn it. */
export function parseJsonLines<Value>(lines: string[], schema: z.ZodType<Value>): Value[] {
  return lines.flatMap((line) => {
    try {
      return [schema.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}
