import { suiteConfig } from '../support/config.ts';

export default suiteConfig({
  include: ['test/bench/*.bench.ts'],
  // One at a time, so that no benchmark is another's noise.
  fileParallelism: false,
  testTimeout: 1_200_000,
  hookTimeout: 300_000,
  expect: { poll: { timeout: 60_000, interval: 25 } },
  reporters: ['dot'],
});
