/** Compose's `$NAME`, `${NAME}`, `$$`, and `${NAME:-default}` with its kin `-`, `:+`, `+`, `:?` and `?`. */

export interface Substitution {
  lookUp(name: string): string | undefined;
  /** A variable with no value and no default, which becomes empty. `required` is for `?`, where Compose stops. */
  onUnset(name: string, required: boolean): void;
}

const reference = /\$(?:(\$)|([a-z_]\w*)|\{(?:([a-z_]\w*)(\}|:?[-+?]))?)/gi;
const deepest = 20;

/** Undefined when a `${` is not well formed. */
export function interpolate(text: string, substitution: Substitution, depth = 0): string | undefined {
  if (depth > deepest) return undefined;
  let result = '';
  let at = 0;
  for (let found = next(text, at); found; found = next(text, at)) {
    const [whole, dollar, bare, braced, operator = '}'] = found;
    result += text.slice(at, found.index);
    at = found.index + whole.length;
    if (dollar) {
      result += dollar;
      continue;
    }
    const name = bare ?? braced;
    const end = operator === '}' ? at : closingBrace(text, at);
    if (!name || end < 0) return undefined;
    const operand = text.slice(at, end);
    if (operator !== '}') at = end + 1;

    const value = substitution.lookUp(name);
    const isSet = operator.startsWith(':') ? Boolean(value) : value !== undefined;
    const usesOperand = operator.endsWith('+') ? isSet : operator.endsWith('-') && !isSet;
    if (!isSet && /[}?]$/.test(operator)) substitution.onUnset(name, operator !== '}');
    const filled = usesOperand ? interpolate(operand, substitution, depth + 1) : (value ?? '');
    if (filled === undefined) return undefined;
    result += filled;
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
