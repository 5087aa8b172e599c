/** Compose's `$NAME`, `${NAME}`, `$$`, and `${NAME:-default}` with its kin `-`, `:+`, `+`, `:?` and `?`. */

export interface Substitution {
  lookUp(name: string): string | undefined;
  /** A variable with no value and no default, which becomes empty. With `?` Compose stops, and says the `hint`. */
  onUnset(name: string, required: boolean, hint: string): void;
}

export interface Reference {
  name: string;
  /** Such as `:-`. It and the operand are empty for a plain reference. */
  operator: string;
  operand: string;
}

const reference = /\$(?:(\$)|([a-z_]\w*)|\{(?:([a-z_]\w*)(?:\}|(:?[-+?])))?)/gi;
const deepest = 20;

/** Undefined when a `${` is not well formed. */
export function interpolate(text: string, substitution: Substitution, depth = 0): string | undefined {
  if (depth > deepest) return undefined;
  return replaceReferences(text, '$', ({ name, operator, operand }) => {
    const value = substitution.lookUp(name);
    const isSet = operator.startsWith(':') ? Boolean(value) : value !== undefined;
    const usesOperand = operator.endsWith('+') ? isSet : operator.endsWith('-') && !isSet;
    if (!isSet && !/[-+]/.test(operator)) substitution.onUnset(name, operator !== '', operand);
    return usesOperand ? interpolate(operand, substitution, depth + 1) : (value ?? '');
  });
}

/** Each `$$` becomes `dollar`. Undefined when a `${` is not well formed, or `replace` gives that. */
export function replaceReferences(
  text: string,
  dollar: string,
  replace: (reference: Reference) => string | undefined,
): string | undefined {
  let result = '';
  let at = 0;
  for (let found = next(text, at); found; found = next(text, at)) {
    const [whole, escaped, bare, braced, operator = ''] = found;
    result += text.slice(at, found.index);
    at = found.index + whole.length;
    const name = bare ?? braced;
    const end = operator ? closingBrace(text, at) : at;
    const replaced = name && end >= 0 ? replace({ name, operator, operand: text.slice(at, end) }) : escaped && dollar;
    if (replaced === undefined) return undefined;
    if (operator) at = end + 1;
    result += replaced;
  }
  return result + text.slice(at);
}

function next(text: string, from: number): RegExpExecArray | null {
  reference.lastIndex = from;
  return reference.exec(text);
}

/** A default may hold braces of its own. If they do not pair up, it runs to the last one on its line. */
function closingBrace(text: string, from: number): number {
  let last = -1;
  for (let at = from, open = 1; at < text.length && text[at] !== '\n'; at++) {
    if (text[at] === '{') open++;
    if (text[at] !== '}') continue;
    if (--open === 0) return at;
    last = at;
  }
  return last;
}
