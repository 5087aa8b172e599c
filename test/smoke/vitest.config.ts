import { suiteConfig } from '../support/config.ts';

/** Checks of what users install. They need the npm registry or a built package, and minutes, so `npm test` leaves them out. */
export default suiteConfig({
  include: ['test/smoke/*.smoke.ts'],
  fileParallelism: false,
  testTimeout: 900_000,
  hookTimeout: 120_000,
});
