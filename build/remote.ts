/**
 * Turns a program in controller/remote/ into one text that needs no other file. Two forms name another file, and both
 * are plain shell, so that shellcheck follows them:
 *
 *   . ./file.sh            on a line of its own. The file takes that line's place, once in a program.
 *   "$(cat ./file.sh)"     becomes the file as one quoted word, for `sh -c`, jq, awk, psql or Python.
 */
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { quote } from '../controller/hosts/quote.ts';

export const sourced = /^\. (\.\.?\/[\w./-]+\.sh)$/gm;
const quoted = /"\$\(cat (\.\.?\/[\w./-]+\.(?:sh|jq|awk|sql|py))\)"/g;
const reference = new RegExp(`${sourced.source}\n|${quoted.source}`, 'gm');

/** `onRead` hears of each file that the program is made of. */
export function assemble(program: string, onRead: (file: string) => void = () => {}): string {
  const included = new Set<string>();
  function expand(file: string): string {
    if (included.has(file)) return '';
    included.add(file);
    onRead(file);
    return readFileSync(file, 'utf8')
      .replace(/^ *# shellcheck .*\n/gm, '')
      .replace(reference, (_whole, source?: string, word = '') =>
        source ? expand(join(dirname(file), source)) : quote(assemble(join(dirname(file), word), onRead)),
      );
  }
  return expand(program).trim();
}

/** For Rolldown and Vitest: importing a .sh file gives its assembled text. */
export const remotePrograms = {
  name: 'remote-programs',
  load(this: { addWatchFile(file: string): void }, id: string): { code: string; moduleType: 'js' } | undefined {
    if (!id.endsWith('.sh')) return undefined;
    const text = assemble(id, (file) => this.addWatchFile(file));
    return { code: `export default ${JSON.stringify(text)};`, moduleType: 'js' };
  },
};
