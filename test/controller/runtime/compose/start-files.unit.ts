/** What a Compose file, as Compose has read it, becomes on the server. */
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { composeConfig } from '../../../../controller/runtime/compose/stack/compose-config.ts';
import { repositoryMounts } from '../../../../controller/runtime/compose/stack/mounts.ts';
import { startFiles } from '../../../../controller/runtime/compose/stack/start-files.ts';

const folder = '/home/me/.hallvi/apps/shop';
const web = { build: {}, networks: { default: null }, ports: [{ target: 3000, published: '80' }] };
const db = {
  image: 'postgres:17',
  ports: [{ target: 5432, published: '5432' }],
  volumes: [{ type: 'volume', source: 'data', target: '/var/lib/postgresql/data' }],
};

function becomes(services, options = {}) {
  const { number = 1, recipe, takenPorts = [], ownPorts = [], checksum = '1 1', envFile = '', domain } = options;
  const releaseFolder = `${folder}/releases/${number}`;
  const config = composeConfig.parse(
    JSON.parse(JSON.stringify({ services }).replaceAll('<repository>', releaseFolder)),
  );
  const mounts = repositoryMounts(config, releaseFolder);
  const files = startFiles({
    ...{ id: 'abc', stack: 'shop', folder, config, mounts, envFile, takenPorts: new Set(takenPorts) },
    ...{ ownPorts: new Set(ownPorts), values: {}, domain },
    release: { number, recipe: { service: 'web', secretReaders: ['web'], onHostNetwork: [], ...recipe } },
    checksums: new Map(mounts.map(({ path }) => [path, checksum])),
  });
  return {
    files,
    services: parse(files['override.yaml'], { logLevel: 'error' }).services,
    plan: (name) => execFileSync('sh', ['-c', `${files.plan}printf %s "$${name}"`], { encoding: 'utf8' }),
  };
}

test('the web service gets an image of its release, the secrets and the proxy, and publishes no port', () => {
  const { services, plan } = becomes({ web });
  expect(services.web).toMatchObject({
    image: 'hallvi.local/shop/web:1',
    pull_policy: 'never',
    restart: 'unless-stopped',
    env_file: [`${folder}/starts/abc/secrets.env`],
    networks: { 'hallvi-proxy': { aliases: ['web-abc'] } },
    ports: [],
  });
  expect(['plan_format', 'port', 'in_place', 'built'].map(plan)).toEqual(['1', '3000', '', 'web']);
});

test.each([
  ['stays on loopback', {}, { host_ip: '127.0.0.1', published: '5432' }],
  ['moves if it is taken', { takenPorts: ['5432'] }, { host_ip: '127.0.0.1' }],
  ['is public if the recipe says so', { recipe: { publicPorts: [5432] } }, { published: '5432' }],
])('a database’s port %s', (_name, options, port) => {
  const { services } = becomes({ web, db }, options);
  expect(services.db.ports).toEqual([{ target: 5432, protocol: 'tcp', ...port }]);
  expect(services.db.env_file).toBeUndefined();
});

test('each service gets its role and its turn, and a one-shot service no restart policy', () => {
  const { services, plan } = becomes({
    web: { ...web, depends_on: { schema: { condition: 'service_completed_successfully' } } },
    db,
    schema: { image: 'postgres:17' },
    warmer: { build: {}, depends_on: { web: {} } },
  });
  expect(['roles', 'jobs', 'needed', 'later'].map(plan)).toEqual([
    'web=web db=backing schema=job warmer=process',
    'schema',
    'db',
    'warmer',
  ]);
  expect(services.schema.restart).toBeUndefined();
});

test('a writable mount outlives its release, and has the web service replaced in place', () => {
  const mounting = (read_only) =>
    becomes({ web: { ...web, volumes: [{ type: 'bind', source: '<repository>/uploads', target: '/u', read_only }] } });
  expect(mounting(false).services.web.volumes).toMatchObject([{ source: `${folder}/shared/uploads` }]);
  expect([mounting(false).files.shared, mounting(false).plan('in_place')]).toEqual(['uploads\n', 'yes']);
  expect([mounting(true).files.shared, mounting(true).plan('in_place')]).toEqual(['', '']);
});

test('a database is replaced only when its own settings or files change', () => {
  const tuned = { ...db, volumes: [{ type: 'bind', source: '<repository>/db.conf', target: '/c', read_only: true }] };
  const fingerprint = (service, options) => becomes({ web, db: service }, options).plan('services');
  expect(fingerprint(tuned, { number: 2, envFile: 'KEY="new"\n' })).toBe(fingerprint(tuned));
  expect(fingerprint(tuned, { checksum: '2 2' })).not.toBe(fingerprint(tuned));
  expect(fingerprint({ ...tuned, shm_size: '1g' })).not.toBe(fingerprint(tuned));
});

test('text from the recipe stays text in the plan file', () => {
  const healthPath = `/up?a='b'&c=$(id)`;
  expect(becomes({ web }, { recipe: { healthPath } }).plan('health_path')).toBe(healthPath);
});

test.each([
  [{ app: web }, 'has no service "web"'],
  [{ web: { ...web, network_mode: 'host' } }, 'the proxy cannot reach it'],
  [{ web, agent: { image: 'a', network_mode: 'host' } }, 'the approval did not say so'],
])('what cannot run is refused (%#)', (services, refusal) => expect(() => becomes(services)).toThrow(refusal));

const bind = (source, more) => ({ volumes: [{ type: 'bind', source, target: '/mounted', ...more }] });
const second = (port) => ({ ports: [...web.ports, { target: 9090, published: '9090', ...port }] });

test.each([
  ['a committed settings file', bind('<repository>/app.toml'), {}, ''],
  ['the server’s clock', bind('/etc/localtime'), {}, ''],
  ['a second port', second(), {}, ''],
  ['a committed database', bind('<repository>/db.json'), {}, 'yes'],
  ['a settings file that is not committed', bind('<repository>/app.toml'), { checksum: 'absent' }, 'yes'],
  ['a second port that names its address', second({ host_ip: '127.0.0.1' }), {}, 'yes'],
  ['a second port that the running release has', second(), { ownPorts: ['9090'] }, 'yes'],
])('whether the web service is replaced in place for %s', (_name, more, options, inPlace) => {
  expect(becomes({ web: { ...web, ...more } }, { recipe: { port: 3000 }, ...options }).plan('in_place')).toBe(inPlace);
});

test('no service takes port 80 or 443 from the proxy, even on loopback', () => {
  const ports = [80, 443].map((port) => ({ target: port, published: String(port), host_ip: '127.0.0.1' }));
  const { services } = becomes({ web, edge: { image: 'nginx', ports } });
  expect(services.edge.ports.map(({ published }) => published)).toEqual([undefined, undefined]);
});

test.each([
  [{}, ['127.0.0.1', 'http']],
  [{ domain: 'shop.test' }, ['shop.test', 'https']],
  [{ domain: 'shop.test', recipe: { host: 'inner.test' } }, ['inner.test', 'https']],
])('the probe asks as a visitor would, given %j', (options, sent) => {
  expect(['health_host', 'health_scheme'].map(becomes({ web }, options).plan)).toEqual(sent);
});

test.each([
  [{ web }, /endpoint on "api".* It has: web/],
  [{ web, api: { image: 'api', network_mode: 'none' } }, /"api" sets network_mode/],
  [{ web, api: { image: 'api', deploy: { replicas: 0 } } }, /"api" has 0 replicas/],
])('an endpoint that nothing could answer is refused by name (%#)', (services, message) => {
  expect(() => becomes(services, { recipe: { endpoints: [{ service: 'api', port: 80 }] } })).toThrow(message);
});
