import { suiteConfig } from './test/support/config.ts';

export default suiteConfig({
  // A .unit.ts file needs no build and no Docker.
  include: ['test/**/*.{test,unit}.ts'],
  // Tests wait for conditions, so these only bound a failure.
  testTimeout: 90_000,
  hookTimeout: 300_000,
  expect: { poll: { timeout: 30_000, interval: 25 } },
  maxWorkers: 4,
});
