const lastInLine = new Map<string, Promise<unknown>>();

/** Runs `work` once all earlier work under the same key has ended. */
export function inTurn<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
  const result = (lastInLine.get(key) ?? Promise.resolve()).then(work, work);
  lastInLine.set(key, result);
  return result;
}
