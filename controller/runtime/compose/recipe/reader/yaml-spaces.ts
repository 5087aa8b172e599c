/** YAML takes a no-break space for a letter, so a file that is indented with them often reads as something else, with no error. */
import { type Document, isPair, visit } from 'yaml';
import { describeSpaceAt, unusualSpaces } from '../../../../contract/stray-space.ts';

/** Under these, a value is the application's own text, and may begin or end with anything. */
const freeText = /^(environment|labels|annotations|args|command|entrypoint|test|content|x-.*)$/;
const nearby = 200;

/** Describes the first unusual space that stands where YAML needs an ordinary one. */
export function findYamlStraySpace(text: string, documents: Document.Parsed[]): string | undefined {
  const spacesIn = (from: number, to: number) =>
    Array.from(text.slice(from, to).matchAll(unusualSpaces), ({ index }) => from + index);
  if (text.search(unusualSpaces) < 0) return undefined;
  let first = Number.POSITIVE_INFINITY;
  for (const document of documents) {
    visit(document, {
      Scalar(_, { type, range }, path) {
        if (type !== 'PLAIN' || !range) return;
        const isFree = path.some((node) => isPair(node) && freeText.test(String(node.key)));
        first = Math.min(first, spacesIn(range[0], range[1]).find((at) => isStray(text, at, isFree)) ?? first);
      },
    });
    // One beside a quoted value is in no value at all.
    const [error] = document.errors;
    if (error) first = Math.min(first, spacesIn(error.pos[0], error.pos[0] + 1)[0] ?? first);
  }
  return Number.isFinite(first) ? describeSpaceAt(text, first) : undefined;
}

function isStray(text: string, at: number, isFree: boolean): boolean {
  const before =
    text
      .slice(Math.max(0, at - nearby), at)
      .split('\n')
      .at(-1) ?? '';
  const [after = ''] = text.slice(at + 1, at + nearby).split('\n');
  const isLayout = /^[\s-]*$|^[\s-]*[\w.-]+:$/.test(before) || (/^[\s-]*[\w.-]+$/.test(before) && /^\s*:/.test(after));
  const isAtEdge = /(: |[,[{])\s*$/.test(before) || /^\s*([#,\]}]|$)/.test(after);
  return isLayout || (isAtEdge && !isFree);
}
