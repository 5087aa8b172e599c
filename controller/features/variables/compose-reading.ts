/** What Compose would make of the `$NAME` and `$$` in a .env file. */
import { limits } from '../../contract/limits.ts';
import type { ComposeReading } from '../../contract/variables.ts';
import { interpolate } from '../../runtime/compose/recipe/reader/interpolate.ts';
import { readAssignments } from '../../vault/env-file.ts';

export interface ImportedLine {
  name: string;
  /** As written. */
  value: string;
  /** Null when Compose reads it as written. */
  compose: ComposeReading | null;
  /** The names from which that reading draws. */
  references: string[];
}

/** `outside` gives the value of a name that no earlier line has. */
export function readAsCompose(text: string, outside: (name: string) => string | undefined): ImportedLine[] {
  const lines = new Map<string, ImportedLine>();
  for (const { name, value, template } of readAssignments(text)) {
    const references = new Set<string>();
    const compose = expand(template, (wanted) => {
      references.add(wanted);
      const earlier = lines.get(wanted);
      if (!earlier?.compose) return earlier?.value ?? outside(wanted);
      return 'value' in earlier.compose ? earlier.compose.value : null;
    });
    const asWritten = 'value' in compose && compose.value === value;
    lines.set(name, { name, value, compose: asWritten ? null : compose, references: [...references] });
  }
  return [...lines.values()];
}

/** `lookUpValue` gives null for a name that cannot be read. No problem quotes the value, which may be a secret. */
function expand(template: string, lookUpValue: (name: string) => string | undefined | null): ComposeReading {
  const unset = new Set<string>();
  let problem: string | undefined;
  let drawn = 0;
  const tooLong = `It comes to more than ${limits.secretCharacters.toLocaleString('en')} characters.`;
  const value = interpolate(template, {
    lookUp(name) {
      const found = lookUpValue(name);
      if (found === null) problem ??= 'It refers to a value that Compose cannot read.';
      drawn += found?.length ?? 0;
      if (drawn > limits.secretCharacters) problem ??= tooLong;
      return problem ? '' : (found ?? undefined);
    },
    onUnset(name, required) {
      unset.add(name);
      if (required) problem ??= 'It requires a name that has no value.';
    },
  });
  if (problem) return { problem };
  if (value === undefined) return { problem: 'It has a “${” that is not well formed.' };
  return value.length > limits.secretCharacters ? { problem: tooLong } : { value, unset: [...unset] };
}
