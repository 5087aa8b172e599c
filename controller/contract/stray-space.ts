/** Text that was pasted from a web page often has spaces that look ordinary, and that YAML, TOML and JSON do not take for one. */
import { messageOf } from './refusal.ts';
import { codePointLabel } from './text.ts';

export const unusualSpaces = /[^\P{Zs} ]|\u200b/gu;

/** Such as "line 3 has a no-break space (U+00A0)", for the one at `offset`. */
export function describeSpaceAt(text: string, offset: number): string {
  const space = text.charAt(offset);
  const kind = '\u00a0\u2007\u202f'.includes(space) ? 'a no-break' : space === '\u200b' ? 'a zero-width' : 'an unusual';
  const line = text.slice(0, offset).split(/\r\n?|\n/).length;
  return `line ${line} has ${kind} space (${codePointLabel(space)}) where only an ordinary space may stand`;
}

/** For text that `parse` refuses: the unusual space that it trips over, if that is the cause. One in a string is fine. */
export function findStraySpace(text: string, parse: (text: string) => unknown): string | undefined {
  function failureKeeping(length: number): string | undefined {
    try {
      parse(text.slice(0, length) + text.slice(length).replace(unusualSpaces, ' '));
      return undefined;
    } catch (error) {
      return messageOf(error).split('\n')[0];
    }
  }
  const withNone = failureKeeping(0);
  if (failureKeeping(text.length) === withNone) return undefined;
  // Bisects for the shortest start of the text that changes how it fails.
  let [fine, failing] = [0, text.length];
  while (failing - fine > 1) {
    const middle = Math.floor((fine + failing) / 2);
    if (failureKeeping(middle) === withNone) fine = middle;
    else failing = middle;
  }
  return describeSpaceAt(text, fine);
}
