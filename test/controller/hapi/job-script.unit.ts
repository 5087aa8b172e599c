import { expect, test } from 'vitest';
import { jobScript } from '../../../controller/hapi/terminals/job-script.ts';

const nonce = 'a'.repeat(24);

test('the line for the owner’s shell has nothing that fish or csh would read otherwise than sh', () => {
  expect(jobScript(nonce).setUp).toMatch(/^ exec \/bin\/sh -c '[^'\\!#\n]{1,900}'\n$/);
});

test('the terminal’s echo of that line holds no marker', () => {
  expect(jobScript(nonce).setUp).not.toMatch(new RegExp(`__HAPI_[A-Z]+_${nonce}__`));
});
