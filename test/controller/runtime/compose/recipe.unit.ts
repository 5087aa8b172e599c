import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readSteps } from '../../../../controller/runtime/compose/deployment/steps.ts';
import { resolveRecipe } from '../../../../controller/runtime/compose/recipe/resolve.ts';
import { makeRepository } from '../../../support/repository.ts';
import { scratchFolder } from '../../../support/scratch.ts';

const resolve = (files, saved = {}, secrets = {}) => resolveRecipe(makeRepository(files).folder, saved, secrets);
const compose = (services) => JSON.stringify({ services });
const web = { build: '.', ports: ['80:3000'] };

describe('Inferring a recipe', () => {
  test.each(['compose.yaml', 'compose.yml', 'docker-compose.yml', 'docker-compose.yaml', 'compose.prod.yaml'])(
    'finds %s',
    async (name) => {
      const files = {
        Dockerfile: 'FROM a',
        [name]: compose({ db: { image: 'postgres:16', ports: ['5432:5432'] }, app: web }),
      };
      expect(await resolve(files)).toMatchObject({ composeFiles: [name], service: 'app', port: 3000 });
    },
  );

  test.each([
    ['EXPOSE 8080/tcp 53/udp', 8080],
    ['expose 80 \\\r\n  443\r\n', 80],
    [`ARG PORT=4000\nEXPOSE \${PORT}`, 4000],
    ['ENV PORT 5000', 5000],
    ['EXPOSE 9\nFROM b\n# EXPOSE 1\nEXPOSE 3000', 3000],
    ['FROM b AS base\nEXPOSE 81\nFROM --platform=linux/amd64 base', 81],
    ['CMD ["nginx"]', undefined],
  ])('reads the port of a Dockerfile with %j', async (lines, port) => {
    expect(await resolve({ Dockerfile: `\uFEFFFROM a\n${lines}` })).toMatchObject({ service: 'web', port });
  });

  test.each([
    [3000, 3000],
    ['[::1]:80:3000/tcp', 3000],
    [{ target: 3000, published: '80' }, 3000],
    [`\${HOST_PORT}:\${UNSET:-3000}`, 3000],
    ['80:$COMMITTED', 81],
    ['80:$SECRET', 82],
  ])('reads the port %j', async (written, port) => {
    const files = { 'compose.yaml': compose({ app: { image: 'a', ports: [written] } }), '.env': 'COMMITTED=81' };
    expect((await resolve(files, {}, { SECRET: '82' })).port).toBe(port);
  });

  test('merges an override file as Compose does, and passes over jobs and profiles that are off', async () => {
    const files = {
      'compose.yaml': compose({
        app: { build: '.' },
        migrate: { build: '.' },
        adminer: { ports: [8080], profiles: ['tools'] },
      }),
      'compose.override.yml': compose({ app: { expose: [3000] } }),
    };
    expect(await resolve(files)).toMatchObject({ composeFiles: Object.keys(files), service: 'app', port: 3000 });
  });

  test.each([
    [{ 'package.json': '{}' }, /no Compose file or Dockerfile.*Pi can write one/],
    [{ 'compose.yaml': compose({ site: web, api: web }) }, /answers visitors: site, api\. Set the web service/],
    [{ 'compose.yaml': compose({ db: { image: 'redis' } }) }, /No service in compose.yaml .*\(it has db\)/],
    ...['', '# To do\n', 'services:\n', 'web:\n  image: a\n'].map((text) => [
      { 'compose.yaml': text },
      /Nothing stands under "services:" in compose.yaml/,
    ]),
    [{ 'compose.yaml': 'include: [web.yaml]' }, /compose.yaml names web.yaml, and this commit has no such file/],
    [{ Dockerfile: 'FROM a\nEXPOSE 3000 9090' }, /several ports.*3000, 9090\. Set the port/],
    [{ 'compose.yaml': compose({ web }), 'compose.prod.yaml': '' }, /both compose.yaml and compose.prod.yaml/],
    [{ 'compose.yaml': 'services:\n  web: [\n' }, /compose.yaml is not valid YAML.*line 3/],
  ])('says what it cannot tell from %j', (files, message) => expect(resolve(files)).rejects.toThrow(message));

  const saved = '# Café\nservices:\n  app:\n    image: a\n    privileged: true\n    ports: ["80:$PORT"]\n';
  const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

  // Compose 2.40 reads each of these as it does the clean files, and refuses each of the next.
  test.each([
    ['UTF-16', { 'compose.yaml': utf16(saved) }],
    ['CR line ends', { 'compose.yaml': saved.replaceAll('\n', '\r') }],
    ['two documents', { 'compose.yaml': `---\nname: shop\n---\n${saved}` }],
    ['an empty override', { 'compose.override.yaml': '' }],
    ['a .env with a BOM, a colon and CRLF', { '.env': '\uFEFF PORT: 3000 # web\r\n' }],
  ])('reads a commit with %s as Compose does', async (_how, files) => {
    const recipe = await resolve({ 'compose.yaml': saved, '.env': 'PORT=3000', ...files });
    expect(recipe).toMatchObject({ service: 'app', port: 3000, privileged: ['app'] });
  });

  test.each([
    ['compose.yaml is saved in an encoding', { 'compose.yaml': Buffer.from(saved, 'latin1') }],
    ['compose.yml is saved in an encoding', { 'compose.yml': Buffer.from(saved, 'utf16le') }],
    ['.env is saved as UTF-16', { 'compose.yaml': saved, '.env': utf16('PORT=3000') }],
    ['Dockerfile is saved as UTF-16', { Dockerfile: utf16('FROM a\nEXPOSE 80') }],
  ])('says that %s', (message, files) => expect(resolve(files)).rejects.toThrow(message));

  test('neither reads nor writes through a link that leads out of the commit', async () => {
    const outside = scratchFolder();
    const file = join(outside, 'Dockerfile');
    writeFileSync(file, 'mine');
    await expect(resolve({ Dockerfile: { link: file } })).rejects.toThrow('Dockerfile leads out of the repository');
    const adding = (path) => ({ files: [{ path, content: 'FROM a' }] });
    await expect(resolve({ docker: { link: outside } }, adding('docker/Dockerfile'))).rejects.toThrow('leads out');
    await resolve({ Dockerfile: { link: file } }, adding('Dockerfile'));
    expect(readFileSync(file, 'utf8')).toBe('mine');
  });
});

test('steps keep their names when the output is cut, and an application cannot start one', () => {
  const output = 'the end of a log\n==> Build: done after 7 s\n==> Migrate\n==> Adding columns\n';
  expect(readSteps(output)).toEqual([
    { name: 'Build', status: 'done', seconds: 7, output: 'the end of a log' },
    { name: 'Migrate', status: 'open', seconds: null, output: '==> Adding columns' },
  ]);
});

test('a committed .env is read as Compose reads it, whatever else it holds', async () => {
  const files = {
    'compose.yaml': compose({ app: { ...web, profiles: ['abc#def'] }, other: { ...web, profiles: ['abc'] } }),
    '.env': 'INHERITED\nspring.profile=x\nCOMPOSE_PROFILES=abc#def # a comment\n',
  };
  expect((await resolve(files)).service).toBe('app');
});
