import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { openStore } from '../../../controller/store/store.ts';
import { openVault } from '../../../controller/vault/vault.ts';
import { shared } from '../../support/clean-up.ts';
import { startHallvi, waitsFor } from '../../support/hallvi.ts';
import { filesHolding } from '../../support/scratch.ts';

const hallvi = shared(() => startHallvi());
const run = (command, more) => ({ command: 'server_bash', input: { intent: 'Try it', command }, ...more });

test('a typed request runs once a key, and is not taken for another with that key', async () => {
  const app = await hallvi.addApplication();
  const requestKey = randomUUID();
  const script = `echo ran >>${requestKey}; cat ${requestKey}`;
  const first = await app.send(undefined, run(script, { requestKey }));
  await app.send(undefined, { requestKey, command: 'server_bash', input: { command: script, intent: 'Try it' } });
  expect((await first.until('completed')).evidence).toMatchObject([{ output: 'ran\n', intent: 'Try it' }]);
  for (const other of [run('true'), { message: `/run ${script}` }])
    expect((await app.post(undefined, { ...other, requestKey })).status).toBe(409);
});

test('a mistyped one is refused before it is stored', async () => {
  const app = await hallvi.addApplication();
  for (const [request, error] of [
    [{ command: 'deploy', input: { reff: 'main' } }, 'deploy has no input "reff"'],
    [{ command: 'deploy', inputs: { ref: 'v1' } }, 'no field "inputs"'],
    [{ command: 'rollback', release: 2 }, 'no field "release"'],
    [{ command: 'save_record', input: { title: 'All is well' } }, 'not a command that a request can name'],
    [{ command: 'deploy', message: 'Hello' }, 'not both'],
    [{ command: 'deploy', input: 'main' }, '"input" must be a set of named fields'],
    [{}, '"message" is required'],
  ])
    expect(await app.post(undefined, request)).toMatchObject({
      status: 400,
      body: { error: expect.stringContaining(error) },
    });
  expect((await hallvi.http('GET', `/api${app.chat}/messages`)).body.messages).toEqual([]);
});

test('an unknown field beside a message is ignored, as released', async () => {
  const app = await hallvi.addApplication();
  expect((await app.post('/run true', { client: 'a script' })).status).toBe(202);
});

test('it meets the gate as its slash form does', async () => {
  const app = await hallvi.addApplication({ permissionMode: 'pi-decides' });
  const request = await app.send(undefined, run('true'));
  await request.until('waiting-for-approval');
  const { approvals } = (await hallvi.owner('GET', '/overview')).body.applications.find(({ id }) => id === app.id);
  expect(approvals).toMatchObject([{ reason: expect.stringContaining('no model has judged it'), command: 'true' }]);
  await app.stop();
});

test('one that holds a secret waits through a restart, sealed, and runs as it was sent', async () => {
  const own = await startHallvi();
  const app = await own.addApplication();
  await app.putSecret('TOKEN', 'the-stored-token');
  await (await app.send(`/run ${waitsFor('go')}`)).printed('started');
  const request = await app.send(undefined, run('printf the-stored-token | wc -c | tr -d " "'));
  await own.restart();
  expect(filesHolding(own.stateDir, 'the-stored-token')).toEqual([]);
  await app.continue();
  await (await (await own.addApplication()).send('/run touch go')).until('completed');
  expect((await request.until('completed')).evidence[0].output).toBe('16\n');
});

test('a call that a newer Hallvi sealed is not run, and says why', async () => {
  const own = await startHallvi();
  const app = await own.addApplication({ permissionMode: 'always-ask' });
  const request = await app.send('/run true');
  await request.until('waiting-for-approval');
  await own.process.kill('SIGTERM');

  const store = openStore(own.stateDir);
  const vault = await openVault(store, own.stateDir);
  const call = JSON.parse(vault.unseal(store.get('SELECT sealed FROM sealedCalls').sealed));
  expect(call.format).toBe(2);
  store.run('UPDATE sealedCalls SET sealed = ?', vault.seal(JSON.stringify({ ...call, format: 3 })));
  store.close();

  await own.start();
  await app.continue();
  expect((await request.until('failed')).failure).toContain('A newer Hallvi prepared this call (format 3');
  expect((await own.owner('GET', '/overview')).status).toBe(200);
});
