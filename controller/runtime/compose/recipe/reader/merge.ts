/** How Compose lays one file over another, and a service over the one that it extends. */
import { asList, asPairs, isMapping, type Mapping } from './values.ts';

type Merger = (base: unknown, over: unknown) => unknown;

const replace: Merger = (_base, over) => over;
const joinPairs: Merger = (base, over) =>
  [...asPairs(base), ...asPairs(over)].map(([name, value]) => (value === null ? name : `${name}=${value}`));

/** By the path inside a service. Elsewhere mappings merge, lists are joined, and any other value is replaced. */
const serviceMergers = new Map<string, Merger>([
  ['command', replace],
  ['entrypoint', replace],
  ['healthcheck.test', replace],
  ['environment', joinPairs],
  ['labels', joinPairs],
  ['build.args', joinPairs],
]);

export function merge(base: unknown, over: unknown, path: string[] = []): unknown {
  const merger = path[0] === 'services' && serviceMergers.get(path.slice(2).join('.'));
  if (merger) return merger(base, over);
  if (Array.isArray(base)) return [...base, ...asList(over)];
  if (!isMapping(base) || !isMapping(over)) return over ?? base;
  const merged = Object.entries(over).map(([key, value]) => [
    key,
    Object.hasOwn(base, key) ? merge(base[key], value, [...path, key]) : value,
  ]);
  return { ...base, ...Object.fromEntries(merged) };
}

/** A copy with nothing at these paths. As in Compose, a path cannot lead into a list. */
export function without(mapping: Mapping, paths: string[][]): Mapping {
  const byKey = Map.groupBy(paths, ([key]) => key);
  const entries = Object.entries(mapping).flatMap(([key, value]) => {
    const inner = byKey.get(key)?.map((path) => path.slice(1));
    if (inner?.some((path) => path.length === 0)) return [];
    return [[key, inner && isMapping(value) ? without(value, inner) : value]];
  });
  return Object.fromEntries(entries);
}
