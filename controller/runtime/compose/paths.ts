/** Whether `inner` is `outer` or lies below it. Both are normalized, and start from the same place. */
export const isInside = (inner: string, outer: string): boolean =>
  outer === '.' || outer === '/' || `${inner}/`.startsWith(`${outer}/`);

/** Without repeats, and without those that lie below another. */
export function outermost(paths: Iterable<string>): string[] {
  const all = [...new Set(paths)];
  return all.filter((path) => !all.some((other) => other !== path && isInside(path, other)));
}
