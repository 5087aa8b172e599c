import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { until } from '../../../support/scratch.ts';

async function addSample(hallvi) {
  const sample = hallvi.application(await ok(hallvi.owner('PUT', '/sample')));
  await sample.change({ permissionMode: 'bypass' });
  const overview = async () => (await ok(hallvi.owner('GET', '/overview'))).applications[0];
  return {
    ...sample,
    overview,
    run: async (word) => (await sample.send(`/run ${(await overview()).sampleCommand} ${word}`)).until('completed'),
    visit: async () => (await fetch(sample.address, { headers: { connection: 'close' } })).text(),
  };
}

test('the sample counts people, and not Hallvi’s checks', async () => {
  const sample = await addSample(await startHallvi());
  await sample.run('start');
  await until(async () => (await sample.overview()).condition.tone === 'live');
  await (await sample.send('/check')).until('completed');
  expect(await sample.visit()).toContain('You are visitor 1');
  await sample.run('stop');
});

test('removing the sample stops it, and the next one starts afresh', async () => {
  const hallvi = await startHallvi();
  const first = await addSample(hallvi);
  await first.run('start');
  await first.visit();
  await ok(hallvi.owner('DELETE', first.path));
  await until(() =>
    first.visit().then(
      () => false,
      () => true,
    ),
  );
  expect(existsSync(join(hallvi.stateDir, 'sample'))).toBe(false);

  const second = await addSample(hallvi);
  await second.run('start');
  expect(await second.visit()).toContain('You are visitor 1');
  await second.run('stop');
});

test('the sample is not down before it is started, nor once it is shut down', async () => {
  const sample = await addSample(await startHallvi());
  expect((await sample.ask('/check')).failure).toContain('is not running');
  await sample.run('start');
  await until(async () => (await sample.overview()).condition.tone === 'live');
  await sample.run('stop');
  await until(async () => (await sample.overview()).condition.tone !== 'live');
  // More than the failures in a row that confirm an outage.
  for (let round = 0; round < 4; round++) await sample.ask('/check');
  expect(await sample.overview()).toMatchObject({
    condition: { tone: 'muted', text: expect.stringContaining('is not running') },
    incidents: [],
  });
});
