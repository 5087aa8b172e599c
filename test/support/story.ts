import { test } from 'vitest';

/**
 * For tests that build on each other because each step costs a release or a backup. Use what this returns in place of
 * `test`. A chapter first plays the earlier ones that have not been played, so each can be run alone.
 */
export function story(usualTimeoutMs = 240_000) {
  const chapters = [];
  return (title, body, timeoutMs = usualTimeoutMs) => {
    let played;
    chapters.push({ play: () => (played ??= body()), timeoutMs });
    const needed = [...chapters];
    test(
      title,
      async () => {
        for (const { play } of needed) await play();
      },
      needed.reduce((sum, each) => sum + each.timeoutMs, 0),
    );
  };
}
