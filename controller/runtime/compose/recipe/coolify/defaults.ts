/**
 * In Coolify a default that one service gives a variable holds in the whole file. In Compose it holds only where it is
 * written, so here it is written into every use.
 */
import { Refusal } from '../../../../contract/refusal.ts';
import { clipped } from '../../../../contract/text.ts';
import { type Reference, replaceReferences } from '../reader/interpolate.ts';
import { asPairs, isMapping, type Mapping, mapValues } from '../reader/values.ts';

/** By name, in Compose's syntax. */
export type Defaults = Map<string, string>;

/** Defaults that each repeat the last could fill the memory. */
const mostReferences = 100_000;
const deepest = 10;

function referencesIn(text: string, depth = 0): Reference[] {
  const found: Reference[] = [];
  replaceReferences(text, '', (reference) => {
    found.push(reference, ...(depth < deepest ? referencesIn(reference.operand, depth + 1) : []));
    return '';
  });
  return found;
}

const secretWord = /SECRET|PASS|PWD|TOKEN|KEY|SALT|CREDENTIAL|(^|_)PW($|_)/i;
const messageWord =
  /(^|[\W_])(required?|missing|err(or)?|unset|set|empty|needed|mandatory|undefined|todo|change_?me)($|[\W_])/i;

/** After `?` Coolify reads a default, where Compose reads a message. In doubt it is a message, and the owner is asked. */
function givesDefault({ name, operator, operand }: Reference): boolean {
  if (!operator.endsWith('?')) return operator.endsWith('-');
  if (/^\$\{?\w+\}?$/.test(operand)) return true;
  const isProse = /\p{L}\S*\s+\S*\p{L}|[^\p{ASCII}]/u.test(clipped(operand, 300));
  return !(secretWord.test(name) || isProse || messageWord.test(operand) || operand.includes(name));
}

/** The first that is given. */
export function sharedDefaults(services: Record<string, Mapping>): Defaults {
  const defaults: Defaults = new Map([['COOLIFY_RESOURCE_UUID', '$COMPOSE_PROJECT_NAME']]);
  for (const name of Object.keys(services))
    defaults.set(`SERVICE_NAME_${name.replace(/[-.]/g, '_').toUpperCase()}`, name);
  for (const [key, value] of Object.values(services).flatMap(({ environment }) => asPairs(environment))) {
    const references = referencesIn(value ?? '');
    // `DB_USER=$SERVICE_USER_DB` also gives a value to `$DB_USER`.
    if (value && /^\$\{?SERVICE_/.test(value) && references[0]?.name !== key && !defaults.has(key))
      defaults.set(key, value);
    for (const { name, operand } of references.filter(givesDefault))
      if (operand && !defaults.has(name)) defaults.set(name, operand);
  }
  return defaults;
}

/** `used` has the names of all the variables that it refers to. */
export function withDefaults(content: Mapping, defaults: Defaults): { content: Mapping; used: Set<string> } {
  const used = new Set<string>();
  let count = 0;

  // Text that is not well formed stays, for the reader to refuse by name.
  const rewrite = (text: string, trail: string[]): string =>
    replaceReferences(text, '$$', ({ name, operator, operand }) => {
      if (++count > mostReferences || trail.length > deepest)
        throw new Refusal(413, `The defaults of ${trail[0] ?? name} refer to too many others.`);
      used.add(name);
      const shared = trail.includes(name) || operator.endsWith('+') ? undefined : defaults.get(name);
      const inner = (each: string) => rewrite(each, [...trail, name]);
      if (shared === undefined) return `\${${name}${operator}${inner(operand)}}`;
      return `\${${name}${operator === ':?' || operator === ':-' ? ':-' : '-'}${inner(shared)}}`;
    }) ?? text;

  function rewritten(value: unknown): unknown {
    if (typeof value === 'string') return rewrite(value, []);
    if (Array.isArray(value)) return value.map(rewritten);
    return isMapping(value) ? mapValues(value, rewritten) : value;
  }
  return { content: mapValues(content, rewritten), used };
}
