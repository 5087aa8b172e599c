import { suiteConfig } from '../support/config.ts';

/** Proofs that take too long for `npm test`: more database engines, and more rounds of faults. */
export default suiteConfig({
  include: ['test/long/*.long.ts'],
  fileParallelism: false,
  testTimeout: 3_600_000,
  hookTimeout: 600_000,
  expect: { poll: { timeout: 60_000, interval: 25 } },
});
