import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { startHallvi } from '../../support/hallvi.ts';

test('a refused field is named for a script, and labelled for the screens', async () => {
  const hallvi = await startHallvi();
  expect(await hallvi.owner('POST', '/applications', { name: '' })).toMatchObject({
    status: 400,
    body: { error: '"name" cannot be empty.', field: 'name', forOwner: '“Name” cannot be empty.' },
  });
  const { chat } = await hallvi.addApplication();
  const request = { command: 'deploy', input: { ref: 7 }, requestKey: randomUUID() };
  expect((await hallvi.http('POST', `/api${chat}/messages`, request)).body).toEqual({
    error: '"ref" must be text.',
    field: 'ref',
    forOwner: '“Branch, tag or commit” must be text.',
  });
});
