import { suiteConfig } from '../support/config.ts';

export default suiteConfig({
  include: ['test/eval/*.eval.ts'],
  reporters: ['verbose'],
  // A machine that lacks a program must fail, since a skipped run would exit with 0.
  env: { CI: 'true' },
  testTimeout: 1_200_000,
  hookTimeout: 600_000,
});
