/** YAML that nothing has checked yet. A value of the wrong kind reads as empty here, and Compose rejects it later. */

export type Mapping = Record<string, unknown>;

export const isMapping = (value: unknown): value is Mapping =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const asMapping = (value: unknown): Mapping => (isMapping(value) ? value : {});

/** Many fields take one item in place of a list. */
export const asList = (value: unknown): unknown[] => [value ?? []].flat();

export const asText = (value: unknown): string => (typeof value === 'object' ? '' : String(value ?? ''));

/** Compose takes the quoted spellings too, since a variable can only give text. */
export const asBoolean = (value: unknown): boolean => /^(true|y|yes|on)$/i.test(asText(value));

export function mapValues<From, To>(
  mapping: Record<string, From>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(mapping).map(([key, value]) => [key, change(value, key)]));
}

/** The entries of a field such as `environment`, which is a mapping or a list of `NAME=value`. */
export function asPairs(value: unknown): [name: string, value: string | null][] {
  if (isMapping(value)) return Object.entries(value).map(([name, each]) => [name, each === null ? null : asText(each)]);
  return asList(value).map((item) => {
    const [name = '', each = null] = asText(item).split(/=(.*)/s);
    return [name, each];
  });
}
