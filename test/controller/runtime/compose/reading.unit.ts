// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Compose's variables
import { describe, expect, test } from 'vitest';
import { resolveRecipe } from '../../../../controller/runtime/compose/recipe/resolve.ts';
import { refuseUnapprovedAccess } from '../../../../controller/runtime/compose/stack/host-access.ts';
import { writeCommit } from '../../../support/compose-projects.ts';

const resolve = (files, values = {}, saved = {}) => resolveRecipe(writeCommit(files), saved, values);
const compose = (services, more) => JSON.stringify({ services, ...more });
const web = { image: 'shop', ports: ['80:3000'] };

describe('Files that a Compose file takes in', () => {
  test('may hold the web service', async () => {
    const files = {
      'compose.yaml': compose({ mailcatcher: { build: '.', ports: ['8025:8025'] } }, { include: ['stack/app.yaml'] }),
      'stack/app.yaml': compose({ app: { build: '..' } }),
      Dockerfile: 'FROM a\nEXPOSE 8080',
    };
    expect(await resolve(files)).toMatchObject({ service: 'app', port: 8080 });
  });

  test('get the secrets in place of an env file that is not committed', async () => {
    const files = {
      'compose.yaml': compose({ web }, { include: ['jobs/workers.yaml'] }),
      'jobs/workers.yaml': compose({ worker: { image: 'other', env_file: '.env' } }),
    };
    expect(await resolve(files)).toMatchObject({ absentEnvFiles: ['jobs/.env'], secretReaders: ['web', 'worker'] });
  });

  test('have their risks named', async () => {
    const files = {
      'compose.yaml': compose(
        { web: { ...web, extends: { file: 'base.yaml', service: 'base' } } },
        { include: ['agent.yaml'] },
      ),
      'base.yaml': compose({ base: { privileged: 'true' } }),
      'agent.yaml': compose({ agent: { image: 'a', volumes: ['${SOCKET:-/var/run/docker.sock}:/s:ro'] } }),
    };
    expect((await resolve(files)).privileged.sort()).toEqual(['agent', 'web']);
  });

  test('are said to be unread if they are outside the repository', async () => {
    const files = { 'compose.yaml': compose({ web }, { include: ['/srv/other.yaml'] }) };
    await expect(resolve(files)).rejects.toThrow('takes in another from outside the repository');
    expect((await resolve(files, {}, { service: 'web' })).notes).toMatchObject([{ label: 'Not read' }]);
  });

  test.each([
    [{ 'compose.yaml': 'include: [a.yaml]', 'a.yaml': 'include: [compose.yaml]' }, 'compose.yaml includes itself'],
    [{ 'compose.yaml': compose({ a: { extends: 'b' }, b: { extends: 'a' } }) }, 'a in compose.yaml extends itself'],
    [{ 'compose.yaml': compose({ a: { extends: 'b' } }) }, 'has no such service'],
    [{ 'compose.yaml': compose({ a: { ...web, volumes: ['data:/d'] } }) }, 'volume data, which is not declared'],
    [{ 'compose.yaml': compose({ a: { image: '${a b}' } }) }, 'services.a.image has a "${" that is no variable'],
  ])('are refused by name for %j', (files, message) => expect(resolve(files)).rejects.toThrow(message));
});

describe('A variable with no value', () => {
  test('is refused, with all the others, where Compose would stop', async () => {
    const files = {
      'compose.yaml': compose({
        web: { ...web, volumes: ['${UPLOADS}:/data'], environment: ['A=${A:?ask the bank}', 'B=${B?}'] },
      }),
    };
    await expect(resolve(files)).rejects.toThrow(
      /web mounts nothing at \/data.*a value for A \(ask the bank\), B.*Nothing sets UPLOADS/,
    );
    expect((await resolve(files, { A: 'a', B: '', UPLOADS: './up' })).notes).toEqual([]);
  });

  test('is otherwise named on the approval, unless its service is off', async () => {
    const services = { web: { ...web, environment: ['A=$A', 'B=${B:-}'] }, off: { image: '$C', profiles: ['x'] } };
    expect((await resolve({ 'compose.yaml': compose(services) })).notes).toEqual([
      { label: 'Not set', value: 'Nothing sets A, which Compose leaves empty.' },
    ]);
  });
});

describe('A mistake', () => {
  const files = { 'compose.yaml': compose({ web, migrate: { image: 'a', profiles: ['workers'] } }) };

  test.each([
    [{ profiles: ['worker'] }, 'profiles has "worker", and this commit has no such profile. It has: workers.'],
    [{ jobs: ['migrat'] }, 'jobs has "migrat", and this commit has no such service. It has: web, migrate.'],
    [{ environmentFor: ['wbe'] }, 'environmentFor has "wbe"'],
    [{ createVolumes: ['data'] }, 'no such external volume. It has: none.'],
    [{ port: 80 }, 'the server’s side of "80:3000". Give the port inside the container, 3000.'],
    [{ endpoints: [{ service: 'web', port: 80 }] }, 'the server’s side of "80:3000"'],
    [{ publicPorts: [3000] }, 'has 3000, which no service publishes. They publish: 80.'],
  ])('in the recipe %j is named, and stops nothing', async (saved, text) =>
    expect((await resolve(files, {}, saved)).notes).toEqual([
      { label: 'Warning', value: expect.stringContaining(text) },
    ]),
  );

  test.each([
    { profiles: ['workers'], port: 3000, publicPorts: [80] },
    { jobs: ['migrate'], environmentFor: ['web', 'migrate'], port: 81 },
  ])('is not seen in %j', async (saved) => expect((await resolve(files, {}, saved)).notes).toEqual([]));

  test.each([
    [{ volume: ['d:/data'] }, {}, 'services.web.volume. Did you mean "volumes"?'],
    [{ enviroment: { A: 'b' } }, {}, 'services.web.enviroment. Did you mean "environment"?'],
    [{ 'depends-on': [] }, {}, '"depends_on"'],
    [{ healthcheck: { retires: 3 } }, {}, 'services.web.healthcheck.retires. Did you mean "retries"?'],
    [{}, { volume: {} }, 'no key volume.'],
    [{}, { volumes: { data: { extrenal: true } } }, 'volumes.data.extrenal'],
  ])('in a Compose key is refused: %j %j', (settings, more, message) =>
    expect(resolve({ 'compose.yaml': compose({ web: { ...web, ...settings } }, more) })).rejects.toThrow(message),
  );

  test('may be a key of a newer Compose, which is only named', async () => {
    const { notes } = await resolve({ 'compose.yaml': compose({ web: { ...web, sandbox: true, 'x-own': 1 } }) });
    expect(notes).toEqual([{ label: 'Warning', value: expect.stringContaining('key services.web.sandbox. The') }]);
  });
});

describe('Access to the server', () => {
  test.each([
    [{ pid: 'host' }, ['shares the server’s processes']],
    [{ cap_add: ['NET_ADMIN', 'cap_sys_admin'] }, ['has the capability SYS_ADMIN']],
    [{ volumes: ['/var/run:/run:ro'] }, ['controls Docker']],
    [{ volumes: ['/etc/nginx:/conf'] }, ['can write to the server’s /etc']],
    [{ volumes: ['~/.ssh:/keys:ro'] }, ['can read the server’s keys or other applications’ data']],
    [{ privileged: 'false', volumes: ['/etc/localtime:/t', '/etc/hosts:/h:ro', '/srv/a:/a', '../b:/b', '~/c:/c'] }, []],
  ])('by %j is %j', async (settings, access) => {
    const { hostAccess } = await resolve({ 'compose.yaml': compose({ web: { ...web, ...settings } }) });
    expect(hostAccess.map((it) => it.access)).toEqual(access);
  });

  test('stops a release only if it is more than was approved', () => {
    const [docker, privileged] = ['controls Docker', 'is privileged'].map((access) => ({ service: 'web', access }));
    expect(() => refuseUnapprovedAccess([docker], [docker, privileged])).toThrow(/server, web is privileged\./);
    expect(() => refuseUnapprovedAccess([docker, privileged], [docker])).not.toThrow();
    expect(() => refuseUnapprovedAccess(undefined, [docker])).not.toThrow();
  });
});
