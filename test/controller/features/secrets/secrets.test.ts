import { expect, test } from 'vitest';
import { shared } from '../../../support/clean-up.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { bash, call, startModelServer } from '../../../support/model-server.ts';
import { filesHolding } from '../../../support/scratch.ts';

const rig = shared(async () => {
  const [hallvi, model] = await Promise.all([startHallvi(), startModelServer()]);
  await hallvi.connectModel(model);
  return { hallvi, model };
});

async function addApplication(fields) {
  const app = await rig.hallvi.addApplication(fields);
  const secrets = (method, path = '', body = undefined) => rig.hallvi.owner(method, `${app.path}/secrets${path}`, body);
  return {
    ...app,
    secrets,
    names: async () => (await ok(secrets('GET'))).secrets.map(({ name }) => name),
    reveal: async (name) => (await ok(secrets('GET', `/${name}`))).value,
  };
}

test('the owner lists, reveals, replaces and removes a secret, and nobody else can', async () => {
  const [app, other] = [await addApplication(), await addApplication()];
  await app.putSecret('KEY', 'the first value');
  await app.putSecret('KEY', ' the second\r\nvalue ');
  expect(await ok(app.secrets('GET'))).toEqual({ secrets: [{ name: 'KEY', updatedAt: expect.any(String) }] });
  expect(await app.reveal('KEY')).toBe(' the second\r\nvalue ');
  expect((await app.secrets('GET', '/KEY')).headers.get('cache-control')).toBe('no-store');
  expect((await rig.hallvi.http('GET', `/api/owner${app.path}/secrets/KEY`)).status).toBe(401);
  expect((await other.secrets('GET', '/KEY')).status).toBe(404);

  await ok(app.secrets('DELETE', '/KEY'));
  expect(await app.names()).toEqual([]);
  expect((await app.secrets('DELETE', '/KEY')).status).toBe(404);
});

test('a replaced, imported over or removed value stays sealed and hidden, until it is brought back or forgotten', async () => {
  const hallvi = await startHallvi();
  const [app, other] = [await hallvi.addApplication(), await hallvi.addApplication()];
  const owner = (method, path, body) => ok(hallvi.owner(method, app.path + path, body));
  const earlier = async () => (await owner('GET', '/earlier-secrets')).earlier;
  const values = async () =>
    Promise.all((await earlier()).map(async ({ id }) => (await owner('GET', `/earlier-secrets/${id}`)).value));
  const echo = async () => (await app.ask('/run for n in 1 2 3; do echo value-no-$n; done')).evidence[0].output;
  for (const value of ['value-no-1', 'value-no-2', 'value-no-2']) await app.putSecret('KEY', value);
  await owner('POST', '/secrets/import', { text: 'KEY=value-no-3' });
  await owner('DELETE', '/secrets/KEY');

  await hallvi.restart();
  expect(await values()).toEqual(['value-no-3', 'value-no-2', 'value-no-1']);
  expect(await echo()).toBe('[redacted KEY]\n'.repeat(3));
  expect([1, 2, 3].flatMap((n) => filesHolding(hallvi.stateDir, `value-no-${n}`))).toEqual([]);
  const [third, second, first] = (await earlier()).map(({ id }) => `/earlier-secrets/${id}`);
  for (const [method, path] of [
    ['GET', first],
    ['POST', `${first}/restore`],
    ['DELETE', first],
    ['GET', '/earlier-secrets/x'],
  ])
    expect((await hallvi.owner(method, other.path + path)).status).toBe(404);

  await owner('POST', `${second}/restore`);
  await owner('POST', `${first}/restore`);
  await owner('DELETE', third);
  expect([await owner('GET', '/secrets/KEY'), await values()]).toEqual([{ value: 'value-no-1' }, ['value-no-2']]);
  await hallvi.restart();
  expect(await echo()).toBe('[redacted KEY]\n[redacted KEY]\nvalue-no-3\n');
});

test('/rotate says what it needs', async () => {
  const app = await addApplication();
  for (const name of ['KEY', 'DB_PASSWORD']) await app.putSecret(name, 'a value');
  for (const [message, cause] of [
    ['/rotate', 'the name of one secret'],
    ['/rotate OTHER', 'no secret named OTHER. Did you mean DB_PASSWORD?'],
    ['/rotate KEY', 'Send /deploy first'],
  ])
    expect((await app.ask(message)).failure).toContain(cause);
});

test('an imported value reaches a command byte for byte, and no file or output', async () => {
  const app = await addApplication();
  await app.putSecret('HASH', 'older');
  const reference = ['postgres://$', '{USER}@db'].join('');
  const text = `\uFEFFexport HASH=$2a$12$a)bcdefg\r\nPEM="line one\r\nline two"\r\nURL=${reference}\r\n`;
  const imported = await ok(app.secrets('POST', '/import', { text }));
  expect(imported).toEqual({ added: ['PEM', 'URL'], replaced: ['HASH'], unexpanded: ['URL'] });

  rig.model.script(
    bash('printf %s "$HASH$PEM" | od -An -tx1 | tr -d " \\n"; echo " $HASH"', { secrets: ['HASH', 'PEM'] }),
    'Done.',
  );
  const { evidence } = await app.ask('Look at them.');
  const bytes = Buffer.from('$2a$12$a)bcdefgline one\nline two').toString('hex');
  expect(evidence[0].output).toBe(`${bytes} [redacted HASH]\n`);
  expect(filesHolding(rig.hallvi.stateDir, 'a)bcdefg')).toEqual([]);
});

test('a bad line imports nothing, and leaves what was stored', async () => {
  const app = await addApplication();
  await app.putSecret('A', 'before');
  const { status, body } = await app.secrets('POST', '/import', { text: 'A=after\nB=2\npasted-password\n' });
  expect([status, body.error]).toEqual([400, expect.stringContaining('line 3')]);
  expect(body.error).not.toContain('pasted-password');
  expect([await app.names(), await app.reveal('A')]).toEqual([['A'], 'before']);
  expect((await app.secrets('POST', '/import', {})).body.error).toContain('"text"');
});

test('an import answers every card that asked for one of its names, in one new operation', async () => {
  const app = await addApplication();
  const asking = ['A', 'B', 'C'].flatMap((name) => call('ask_for_secret', { name, reason: 'It is needed.' }).calls);
  rig.model.script({ calls: asking }, 'Waiting.', 'Carried on.');
  const request = await app.send('Set it up.');
  await request.until('waiting-for-input');

  await ok(app.secrets('POST', '/import', { base64: Buffer.from('\uFEFFA=1\r\nB=2', 'utf16le').toString('base64') }));
  const { attention, followUpRequestKey } = await request.read();
  expect(attention.reason).toBe('Enter the secret C.');
  const { answer, operation } = await app.request(followUpRequestKey).until('completed');
  expect([answer, operation.requestKeys.length]).toEqual(['Carried on.', 2]);
});

test.each(['always-ask', 'pi-decides', 'bypass'])(
  'in %s Pi generates a secret without asking, never sees it and cannot replace it',
  async (permissionMode) => {
    const app = await addApplication({ permissionMode });
    await app.putSecret('KEPT', 'the database has this');
    const inputs = [
      { name: 'PLAIN' },
      { name: 'OTHER' },
      { name: 'SHORT', bytes: 12, encoding: 'base64' },
      { name: 'KEPT' },
    ];
    rig.model.script({ calls: inputs.flatMap((input) => call('generate_secret', input).calls) }, 'Done.');
    expect((await app.ask('Make passwords.')).status).toBe('completed');

    const [plain, other, short, kept] = await Promise.all(inputs.map(({ name }) => app.reveal(name)));
    expect([plain, short, kept]).toEqual([
      expect.stringMatching(/^[0-9a-f]{64}$/),
      expect.stringMatching(/^[\w+/]{16}$/),
      'the database has this',
    ]);
    expect(other).not.toBe(plain);
    expect(JSON.stringify(rig.model.requests)).not.toContain(plain);
    expect((await app.secrets('POST', '/KEPT/generate')).status).toBe(409);
  },
);

test.each(['https://ann:hunter2@host/a/b', `https://${'0123456789'.repeat(4)}@host/a/b`])(
  'the credential in %s is never stored',
  async (repositoryUrl) => {
    const { status, body } = await rig.hallvi.owner('POST', '/applications', { name: 'private', repositoryUrl });
    expect([status, body.error]).toEqual([400, expect.stringContaining('A token goes in the application’s Settings')]);
  },
);
