/** Expands words as the shell would, as far as the script itself gives their values. */
import type { HereDocBody, SyntaxNode, Word, WordPart } from 'unbash';
import { joined, literal, type Text, unknown } from './invocation.ts';

export interface Expander {
  /** Each variable's value. `@` has one for each parameter. */
  variables: Map<string, Text[]>;
  /** Reads the commands in a node, and gives what they print. */
  read(node: SyntaxNode): Text;
  spend(characters: number): void;
}

/** A word where the shell does not split: an assignment's value, a here-document, a redirection's target. */
export function expand(word: Word | HereDocBody, expander: Expander): Text {
  if (!word.parts) return literal(word.type === 'Word' ? word.value : word.text);
  return joined(word.parts.map((part) => joined(valuesOf(part, expander), ' ')));
}

/** The arguments that a word becomes. */
export function expandToFields(word: Word, expander: Expander): Text[] {
  if (!word.parts) return [literal(word.value)];
  const fields: Text[][] = [[]];
  const add = (values: Text[]) => {
    for (const [at, value] of values.entries()) {
      if (at > 0) fields.push([]);
      fields.at(-1)?.push(value);
    }
  };
  for (const part of word.parts) {
    if (part.type === 'DoubleQuoted') {
      if (part.parts.length === 0) add([literal('')]);
      for (const inner of part.parts) add(valuesOf(inner, expander));
    } else if (/^(?:Simple|Parameter|Command)Expansion$/.test(part.type))
      add(valuesOf(part, expander).flatMap(splitAtSpaces));
    else add(valuesOf(part, expander));
  }
  return fields.filter((pieces) => pieces.length > 0).map((pieces) => joined(pieces));
}

export function splitAtSpaces(value: Text): Text[] {
  return (value.text.match(/\S+/g) ?? (value.known ? [] : [unknown().text])).map((text) => ({ ...value, text }));
}

function valuesOf(part: WordPart, expander: Expander): Text[] {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return [literal(part.value)];
    case 'DoubleQuoted':
    case 'LocaleString':
      return [joined(part.parts.flatMap((inner) => valuesOf(inner, expander)))];
    case 'SimpleExpansion':
      return variable(part.text.slice(1), expander);
    case 'ParameterExpansion': {
      const { parameter, prefix, index, operation } = part;
      if (index) expand(index, expander);
      const fallback = operation?.type === 'Default' ? expand(operation.operand, expander) : undefined;
      if (operation && !fallback) expander.read(operation);
      if (fallback && /[-=]/.test(operation?.operator ?? '') && !expander.variables.has(parameter))
        return [{ ...fallback, known: false }];
      const exact = !prefix && !operation && (!index || index.text === '@');
      return variable(parameter, expander).map((value) => ({ ...value, known: value.known && exact }));
    }
    case 'CommandExpansion': {
      const printed = expander.read(part);
      expander.spend(printed.text.length);
      return [{ ...printed, text: printed.text.trimEnd() }];
    }
    case 'Glob':
    case 'ExtendedGlob':
    case 'BraceExpansion':
      expander.read(part);
      return [{ text: part.text, known: part.text === '{}' }];
    default: {
      const { text, origin = '' } = expander.read(part);
      return [{ text: '$_', known: false, origin: `${text} ${origin}` }];
    }
  }
}

function variable(name: string, { variables, spend }: Expander): Text[] {
  const parameter = /^[1-9]$/.test(name) ? variables.get('@')?.slice(Number(name) - 1, Number(name)) : undefined;
  const values = parameter?.length ? parameter : variables.get(name === '*' ? '@' : name);
  for (const { text } of values ?? []) spend(text.length + 1);
  return values ?? [{ text: `$${name}`, known: false }];
}
