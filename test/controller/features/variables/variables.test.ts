import { expect, test } from 'vitest';
import { shared } from '../../../support/clean-up.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { bash, call, startModelServer } from '../../../support/model-server.ts';

const rig = shared(async () => {
  const [hallvi, model] = await Promise.all([startHallvi(), startModelServer()]);
  await hallvi.connectModel(model);
  return { hallvi, model };
});

async function addApplication(hallvi = rig.hallvi) {
  const app = await hallvi.addApplication();
  const owner = (method, path, body) => hallvi.owner(method, app.path + path, body);
  const read = (path) => ok(owner('GET', path));
  return {
    ...app,
    owner,
    read,
    variables: async () => Object.fromEntries((await read('/variables')).variables.map((it) => [it.name, it.value])),
    secrets: async () => (await read('/secrets')).secrets.map(({ name }) => name),
    /** What becomes of a text that a command prints. */
    echo: async (text) => (await app.ask(`/run printf %s '${text}'`)).evidence[0].output,
  };
}

test('the owner sets, changes and removes a variable, and History names it without its value', async () => {
  const [app, other] = [await addApplication(), await addApplication()];
  for (const value of ['first', ' the $second\r\nvalue ', ' the $second\r\nvalue '])
    await app.putVariable('NOTE', value);
  expect(await app.read('/variables/NOTE')).toEqual({ value: ' the $second\r\nvalue ' });
  expect([await app.secrets(), await other.variables()]).toEqual([[], {}]);
  expect((await app.owner('PUT', '/variables/1st', { value: '' })).body.error).toContain('variable’s name');
  expect((await app.owner('PUT', '/variables/A', { value: 'a\0' })).body.error).toContain('NUL');

  await ok(app.owner('DELETE', '/variables/NOTE'));
  expect((await app.owner('DELETE', '/variables/NOTE')).status).toBe(404);
  const { events } = await app.read('/history');
  expect(events.filter(({ topic }) => topic === 'variables').map(({ summary }) => summary)).toEqual([
    'The owner removed the variable NOTE.',
    'The owner changed the variables. Changed: NOTE.',
    'The owner changed the variables. Added as a variable: NOTE.',
  ]);
});

test('a secret is hidden until the owner makes it a variable, and again once they make it a secret', async () => {
  const hallvi = await startHallvi();
  const app = await addApplication(hallvi);
  for (const value of ['old.shop.test', 'www.shop.test']) await app.putSecret('DOMAIN', value);
  const echo = () => app.echo('old.shop.test www.shop.test');

  for (const [method, path] of [
    ['POST', '/secrets/DOMAIN/make-variable'],
    ['PUT', '/variables/DOMAIN'],
    ['POST', '/environment/preview'],
    ['POST', '/environment/import'],
  ]) {
    const body = { value: 'www.shop.test', text: 'DOMAIN=$DOMAIN' };
    expect((await hallvi.http(method, `/api/owner${app.path}${path}`, body)).status).toBe(401);
  }
  expect(await echo()).toBe('[redacted DOMAIN] [redacted DOMAIN]');

  await ok(app.owner('POST', '/secrets/DOMAIN/make-variable'));
  expect([await app.variables(), await app.secrets()]).toEqual([{ DOMAIN: 'www.shop.test' }, []]);
  expect(await echo()).toBe('[redacted DOMAIN] www.shop.test');
  await hallvi.restart();
  expect(await echo()).toBe('[redacted DOMAIN] www.shop.test');

  await ok(app.owner('PUT', `/recipe`, { secrets: [] }));
  const { warnings } = await ok(app.owner('POST', '/variables/DOMAIN/make-secret'));
  expect(warnings).toEqual([expect.stringContaining('lacks DOMAIN')]);
  expect([await app.variables(), await app.secrets()]).toEqual([{}, ['DOMAIN']]);
  expect(await echo()).toBe('[redacted DOMAIN] [redacted DOMAIN]');
});

test('a variable put in a secret’s place loses no value, and uncovers no other secret', async () => {
  const [app, other] = [await addApplication(), await addApplication()];
  await app.putSecret('BANNER', 'what-it-was');
  await other.putSecret('PASSWORD', 'also-a-password');
  await app.putVariable('BANNER', 'also-a-password');

  expect((await app.read('/earlier-secrets')).earlier).toMatchObject([{ name: 'BANNER' }]);
  expect((await app.read('/variables')).variables).toMatchObject([{ holdsSecret: 'PASSWORD' }]);
  expect(await app.echo('what-it-was also-a-password')).toBe('[redacted BANNER] [redacted PASSWORD]');
});

test('Pi reads the variables and uses them, and can neither replace one nor read a secret that way', async () => {
  const app = await addApplication();
  await app.putVariable('DOMAIN', 'blog.example.org');
  await app.putVariable('SORT_KEY', 'created_at');
  await app.putSecret('SIGNING', 'never-for-the-model');
  rig.model.script(
    call('generate_secret', { name: 'DOMAIN' }),
    call('read_variables', { names: ['DOMAIN', 'SORT_KEY', 'SIGNING'] }),
    bash('env | grep ^SORT_KEY; echo OTHER_KEY=created_at', { secrets: ['SORT_KEY'] }),
    'Done.',
  );
  await app.ask('Put this on blog.example.org');

  const seen = JSON.stringify(rig.model.requests.at(-1));
  for (const text of ['Put this on blog.example.org', 'Not a variable: SIGNING', 'SORT_KEY=created_at'])
    expect(seen).toContain(text);
  expect(seen).toContain(JSON.stringify('DOMAIN="blog.example.org"\nSORT_KEY="created_at"').slice(1, -1));
  expect(seen).toContain('OTHER_KEY=[redacted]');
  expect(seen).not.toContain('never-for-the-model');
  expect([(await app.variables()).DOMAIN, await app.secrets()]).toEqual(['blog.example.org', ['SIGNING']]);
  expect((await app.ask('/rotate DOMAIN')).failure).toContain('DOMAIN is a variable');
});

const file = `HOST=wiki.example.org
PGHOST=127.0.0.1
TZ=Europe/Zagreb
DB_PASSWORD=pa$$word-one
SITE_URL=https://$HOST/wiki
STORE_URL=postgres://db/\${DB_PASSWORD}
MOTTO=be-bold
`;

test('an import is proposed first, keeps a stored secret secret, and takes the owner’s choices', async () => {
  const app = await addApplication();
  await app.putSecret('TZ', 'Europe/Vienna');
  const { entries } = await ok(app.owner('POST', '/environment/preview', { text: file }));
  expect(entries.map(({ name, kind, compose }) => [name, kind, compose?.value])).toEqual([
    ['HOST', 'variable', undefined],
    ['PGHOST', 'variable', undefined],
    ['TZ', 'secret', undefined],
    ['DB_PASSWORD', 'secret', 'pa$word-one'],
    ['SITE_URL', 'variable', 'https://wiki.example.org/wiki'],
    ['STORE_URL', 'secret', 'postgres://db/pa$word-one'],
    ['MOTTO', 'secret', undefined],
  ]);
  expect([await app.variables(), await app.secrets()]).toEqual([{}, ['TZ']]);

  const choices = [
    { name: 'SITE_URL', expand: true },
    { name: 'MOTTO', kind: 'variable' },
    { name: 'PGHOST', kind: 'secret' },
  ];
  expect(await ok(app.owner('POST', '/environment/import', { text: file, choices }))).toEqual({
    variables: ['HOST', 'SITE_URL', 'MOTTO'],
    secrets: ['PGHOST', 'TZ', 'DB_PASSWORD', 'STORE_URL'],
    replaced: ['TZ'],
    unexpanded: ['DB_PASSWORD', 'STORE_URL'],
  });
  expect((await app.variables()).SITE_URL).toBe('https://wiki.example.org/wiki');
  expect(await app.read('/secrets/DB_PASSWORD')).toEqual({ value: 'pa$$word-one' });
});

test.each([
  [{ text: 'A=1', choices: [{ name: 'B', kind: 'secret' }] }, 'the file has no B'],
  [{ text: 'A=1\nB=${', choices: [{ name: 'B', expand: true }] }, 'Compose cannot read B'],
  [{ text: 'A=1\nhunter2' }, 'line 2'],
  [{}, '"text"'],
])('the import %j stores nothing', async (body, cause) => {
  const app = await addApplication();
  expect((await app.owner('POST', '/environment/import', body)).body.error).toContain(cause);
  expect([await app.variables(), await app.secrets()]).toEqual([{}, []]);
});

test('the import of secrets still makes every name a secret', async () => {
  const app = await addApplication();
  await app.putVariable('PORT', '80');
  const imported = await ok(app.owner('POST', '/secrets/import', { text: 'PORT=3000\nDEBUG=true' }));
  expect(imported).toEqual({ added: ['DEBUG'], replaced: ['PORT'], unexpanded: [] });
  expect([await app.variables(), await app.secrets()]).toEqual([{}, ['DEBUG', 'PORT']]);
});

test('a variable answers the card that asked for its name', async () => {
  const app = await addApplication();
  rig.model.script(call('ask_for_secret', { name: 'REGION', reason: 'It is needed.' }), 'Waiting.', 'Carried on.');
  const request = await app.send('Set it up.');
  await request.until('waiting-for-input');
  await app.putVariable('REGION', 'north');
  expect((await app.request((await request.read()).followUpRequestKey).until('completed')).answer).toBe('Carried on.');
});
