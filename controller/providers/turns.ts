const lastInLine = new Map<unknown, Promise<unknown>>();

/** Runs `work` once all earlier work under the same key has ended, whether or not that succeeded. */
export function inTurn<Result>(key: unknown, work: () => Promise<Result>): Promise<Result> {
  const result = (lastInLine.get(key) ?? Promise.resolve()).then(work, work);
  const forget = () => lastInLine.get(key) === result && lastInLine.delete(key);
  lastInLine.set(key, result);
  result.then(forget, forget);
  return result;
}
