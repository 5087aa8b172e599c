/** Fills a Compose file's variables in, and keeps track of those that have no value. */
import { Refusal } from '../../../../contract/refusal.ts';
import { envFileTemplates } from '../../../../vault/env-file.ts';
import { interpolate } from './interpolate.ts';
import { isMapping, type Mapping, mapValues } from './values.ts';

export type Variables = ReadonlyMap<string, string>;

export interface Unset {
  name: string;
  /** Compose stops without it. */
  required: boolean;
  /** What the file says after `?`. */
  hint: string;
  /** Where in its file it stands. */
  path: string[];
}

/** No variable is this long, and a few lines that each repeat the last could fill the memory. */
const longestValue = 1_000_000;

function fill(
  file: string,
  path: string[],
  text: string,
  lookUp: (name: string) => string | undefined,
  unset: Unset[],
) {
  let length = 0;
  const filled = interpolate(text, {
    lookUp(name) {
      const value = lookUp(name);
      length += value?.length ?? 0;
      if (length > longestValue) throw new Refusal(413, `In ${file}, ${path.join('.')} comes to more than 1 MB.`);
      return value;
    },
    onUnset: (name, required, hint) => unset.push({ name, required, hint, path }),
  });
  if (filled !== undefined) return filled;
  throw new Refusal(
    400,
    `In ${file}, ${path.join('.')} has a "\${" that is no variable. Write \${NAME} or \${NAME:-default}, or $$ for a dollar sign.`,
  );
}

/** Values are filled in, and keys are not. */
export function fillDocument(file: string, content: Mapping, variables: Variables, unset: Unset[]): Mapping {
  function filled(value: unknown, path: string[]): unknown {
    if (typeof value === 'string') return fill(file, path, value, (name) => variables.get(name), unset);
    if (Array.isArray(value)) return value.map((item) => filled(item, path));
    return isMapping(value) ? mapValues(value, (each, key) => filled(each, [...path, key])) : value;
  }
  return mapValues(content, (value, key) => filled(value, [key]));
}

/** An env file's values win over the `earlier` ones, and never over the `fixed` ones. Each may use those above it. */
export function withEnvFile(
  file: string,
  text: string,
  { earlier, fixed }: { earlier: Variables; fixed: Variables },
  unset: Unset[],
): Variables {
  const values = new Map([...earlier, ...fixed]);
  for (const [name, template] of envFileTemplates(text)) {
    const value = fill(file, [name], template, (other) => values.get(other), unset);
    if (!fixed.has(name)) values.set(name, value);
  }
  return values;
}
