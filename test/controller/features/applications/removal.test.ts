import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { cleanUp } from '../../../support/clean-up.ts';
import { ok, startHallvi, waitsFor } from '../../../support/hallvi.ts';
import { writeHistories } from '../../../support/history.ts';

function rowCounts(hallvi) {
  const db = new Database(join(hallvi.stateDir, 'hallvi.db'), { readonly: true });
  cleanUp(() => db.close());
  const tables = [
    'secrets',
    'earlierSecrets',
    'variables',
    'conversations',
    'operations',
    'requests',
    'executions',
    'outputs',
    'steps',
  ];
  return () =>
    Object.fromEntries(tables.map((name) => [name, db.prepare(`SELECT count(*) FROM ${name}`).pluck().get()]));
}

test('an application with running or interrupted work is not removed until that is stopped', async () => {
  const hallvi = await startHallvi();
  const application = await hallvi.addApplication();
  await (await application.send(`/run ${waitsFor('never')}`)).printed('started');
  const refusal = { status: 409, body: { error: expect.stringContaining('unfinished work') } };

  expect(await hallvi.owner('DELETE', application.path)).toMatchObject(refusal);
  await hallvi.restart();
  expect(await hallvi.owner('DELETE', application.path)).toMatchObject(refusal);
  await application.stop();
  await ok(hallvi.owner('DELETE', application.path));
  expect((await hallvi.http('GET', `/api${application.path}/inspection`)).status).toBe(404);
});

test('removing deletes the secrets at once and the history behind it, even across a crash, and nothing else', async () => {
  const hallvi = await startHallvi();
  const [kept, removed] = [await hallvi.addApplication(), await hallvi.addApplication({ name: 'Shop' })];
  for (const application of [kept, removed])
    for (const value of ['an-earlier-secret', 'a-long-secret']) await application.putSecret('TOKEN', value);
  for (const application of [kept, removed]) await application.putVariable('DOMAIN', 'shop.test');
  await writeHistories(hallvi, [kept, 4], [removed, 4_000]);
  const count = rowCounts(hallvi);

  await ok(hallvi.owner('DELETE', removed.path));
  await hallvi.process.kill('SIGKILL');
  expect(count()).toMatchObject({ secrets: 1, earlierSecrets: 1, variables: 1 });

  await hallvi.start();
  await expect.poll(count).toEqual({
    secrets: 1,
    earlierSecrets: 1,
    variables: 1,
    conversations: 1,
    operations: 2,
    requests: 2,
    executions: 2,
    outputs: 2,
    steps: 8,
  });
  expect((await hallvi.addApplication({ name: 'Shop' })).id).not.toBe(removed.id);
});
