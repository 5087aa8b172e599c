import { expect, test } from 'vitest';
import { resolveRecipe } from '../../../../controller/runtime/compose/recipe/resolve.ts';
import { writeCommit } from '../../../support/compose-projects.ts';

function resolve(services, { files, saved = {}, deployed } = {}) {
  const withImages = Object.entries(services).map(([name, service]) => [name, { image: `own/${name}x`, ...service }]);
  const folder = writeCommit({
    'compose.yaml': JSON.stringify({ services: Object.fromEntries(withImages) }),
    ...files,
  });
  return resolveRecipe(folder, saved, {}, [], deployed);
}
const chosen = async (...stack) => resolve(...stack).then(({ service, port }) => `${service}:${port ?? 'image'}`);
const on = (...ports) => ({ ports: ports.map((port) => (typeof port === 'number' ? `${port}:${port}` : port)) });
const caddy = { image: 'caddy:2', ...on(80, 443), volumes: ['./Caddyfile:/etc/caddy/Caddyfile'] };

test.each([
  ['the one that depends on the other', { shop: { ...on(3000), depends_on: ['api'] }, api: on(8080) }, 'shop:3000'],
  ['the one named as a front', { frontend: on(3000), backend: on(8080) }, 'frontend:3000'],
  ['the application, and not its tools', { shop: on(3000), adminer: on(8080), mailpit: on(8025) }, 'shop:3000'],
  ['a tool that stands alone', { pgadmin: on('5050:80'), db: { image: 'postgres', ...on(5432) } }, 'pgadmin:80'],
  ['a plain proxy in front', { lb: { image: 'nginx', ...on(80), depends_on: ['web'] }, web: on(3000) }, 'lb:80'],
  ['HTTP among other protocols', { git: on('2222:22', 3000, '53:53/udp'), broker: on(1883) }, 'git:3000'],
  ['a port that is not the debugger’s', { api: on(9229, 4000) }, 'api:4000'],
  ['a debugger’s port, if there is no other', { flows: on(5678) }, 'flows:5678'],
  ['the port that PORT names', { api: { ...on(4000, 9100), environment: { PORT: 4000 } } }, 'api:4000'],
  ['an image that has both nginx and PHP', { bin: { image: 'own/nginx-fpm', ...on(8080) } }, 'bin:8080'],
  [
    'Portainer’s pages, and not its tunnel',
    { ui: { image: 'portainer/portainer-ce:lts', ...on(9443, 8000) } },
    'ui:9000',
  ],
  ['the plain port beside one for TLS', { chat: on(8065, 8443) }, 'chat:8065'],
  ['the only service, with its image’s port', { blog: {}, db: { image: 'mysql:8' } }, 'blog:image'],
])('chooses %s', async (_what, services, endpoint) => expect(await chosen(services)).toBe(endpoint));

test('goes behind a TLS proxy that only passes visitors on', async () => {
  const files = { Caddyfile: 'shop.example {\n  # reverse_proxy old:1\n  reverse_proxy blog:2368\n}' };
  expect(await chosen({ caddy, blog: {}, old: {} }, { files })).toBe('blog:2368');

  const labels = [
    'traefik.http.routers.a.rule=Host(`a.example`)',
    'traefik.http.services.a.loadbalancer.server.port=81',
  ];
  expect(await chosen({ edge: { image: 'traefik:v3', ...on(80) }, blog: { labels }, other: {} })).toBe('blog:81');
});

test.each([
  ['serves files itself', 'file_server\nreverse_proxy /api/* api:81'],
  ['shares visitors out', 'reverse_proxy /api/* api:81\nreverse_proxy blog:82'],
])('asks about a TLS proxy that %s', (_what, Caddyfile) =>
  expect(resolve({ caddy, api: {}, blog: {} }, { files: { Caddyfile } })).rejects.toThrow('the stack’s own proxy'),
);

test('asks where two are as likely', () =>
  expect(resolve({ books: on(3000), films: on(4000) })).rejects.toThrow('answers visitors: books, films'));

test('a deployed application keeps its web service, and is told of a likelier one', async () => {
  const deployed = { service: 'api', port: 8080 };
  expect(await resolve({ web: on(3000), api: on(8080) }, { deployed })).toMatchObject({
    ...deployed,
    notes: [{ value: expect.stringContaining('Visitors stay with api') }],
  });
  expect(await chosen({ api: on(9000), web: on(3000) }, { deployed })).toBe('api:9000');
  expect(await chosen({ web: on(3000) }, { deployed })).toBe('web:3000');
  expect(await chosen({ web: on(3000), api: on(8080) }, { deployed, saved: { service: 'web' } })).toBe('web:3000');
});

const bare = { files: { Dockerfile: 'FROM node:22' } };
const nodeApp = { 'package.json': JSON.stringify({ scripts: { start: 'node index.js' } }) };
const db = { image: 'postgres:17', ...on(5432) };

test.each([
  ['a game server', { db, game: on(25565) }, 'game'],
  ['a port that takes both protocols', { game: on(7777, '7777:7777/udp') }, 'game'],
  ['a bot', { db, 'chat-bot': {} }, 'chat-bot'],
  ['code that is built with no port', { db, migrate: { build: '.' }, crawler: { build: '.' } }, 'crawler', bare],
  ['a recipe that says so', { db, shop: on(3000) }, 'shop', { saved: { http: false } }],
  ['one that ran so before', { shop: {} }, 'shop', { deployed: { service: 'shop', http: false } }],
])('%s answers no HTTP', async (_what, services, service, more) =>
  expect(await resolve(services, more)).toMatchObject({ service, http: false }),
);

test('a port in the recipe, or a new one in the commit, makes it HTTP', async () => {
  expect(await chosen({ 'chat-bot': {} }, { saved: { port: 81 } })).toBe('chat-bot:81');
  expect(await chosen({ shop: on(3000) }, { deployed: { service: 'shop', http: false } })).toBe('shop:3000');
});

test.each([
  [
    { books: on(3000), films: {}, music: on(4000, 4001) },
    {},
    ['books 3000', 'music 4000', 'music 4001', 'books false'],
  ],
  [{ web: { build: '.' } }, bare, ['web', 'web false']],
  [{ player: { network_mode: 'host' } }, {}, ['player false']],
  [{ db }, bare, ['Dockerfile', 'db false']],
  [{ panel: on(9443, 8000) }, {}, ['panel 9000', 'panel 8000', 'panel false']],
  [{ db, adminer: on(8080) }, { files: nodeApp }, ['Dockerfile.hallvi', 'adminer 8080', 'adminer false']],
  [{ db, adminer: on(8080) }, { files: { 'go.mod': '' } }, ['adminer 8080', 'adminer false']],
  [{ db }, { files: nodeApp }, ['Dockerfile.hallvi', 'db false']],
])('each choice for %j settles the question', async (services, more, expected) => {
  const { choices } = await resolve(services, more).catch((question) => question);
  expect(choices.map(({ recipe }) => Object.values(recipe).join(' '))).toEqual(expected);
  for (const { recipe } of choices) expect(await resolve(services, { ...more, saved: recipe })).toMatchObject(recipe);
});

test('a further endpoint is a published API, or a published port whose health check is HTTP', async () => {
  const checked = (port) => ({ healthcheck: { test: `curl localhost:${port}/up` } });
  const services = {
    web: on(3000),
    api: on(8080),
    streaming: { ...on(4001), ...checked(4001) },
    inner: checked(81),
    rpc: on(9000),
  };
  const endpoints = [
    { service: 'api', port: 8080 },
    { service: 'streaming', port: 4001 },
  ];
  expect((await resolve(services)).endpoints).toEqual(endpoints);
  expect((await resolve(services, { deployed: { service: 'web', port: 3000, endpoints } })).endpoints).toEqual(
    endpoints,
  );
  for (const more of [
    { saved: { endpoints: [] } },
    { saved: { service: 'web' } },
    { deployed: { service: 'web', port: 3000 } },
  ])
    expect((await resolve(services, more)).endpoints ?? []).toEqual([]);
  const behindProxy = { lb: { image: 'nginx', ...on(80), depends_on: ['api'] }, api: on(8080) };
  expect((await resolve(behindProxy)).endpoints).toEqual([]);
});

test('a tool or a port that is deployed stays', async () => {
  const adminer = { files: nodeApp, deployed: { service: 'adminer', port: 8080 } };
  expect(await chosen({ db, adminer: on(8080) }, adminer)).toBe('adminer:8080');
  expect(await chosen({ panel: on(9443, 8000) }, { deployed: { service: 'panel', port: 8000 } })).toBe('panel:8000');
});

const generated = (files, saved = {}, deployed = undefined) =>
  resolveRecipe(writeCommit(files), saved, {}, [], deployed);
const bot = {
  'package.json': JSON.stringify({ scripts: { start: 'node index.js' }, dependencies: { 'discord.js': '14' } }),
  'index.js': 'client.login(process.env.TOKEN)',
};
const python = { 'requirements.txt': 'requests', 'bot.py': 'bot.run(token)' };

test.each([
  ['a bot’s library', bot, {}],
  ['a Procfile’s only process', { ...python, Procfile: 'release: a\nworker: python bot.py' }, {}],
  ['a bot that listens for events', { ...python, 'bot.py': '@bot.listen()', Procfile: 'worker: python bot.py' }, {}],
  ['a command that is named so', python, { start: 'python bot.py' }],
])('with no Dockerfile, %s means no HTTP, release after release', async (_what, files, saved) => {
  const first = await generated(files, saved);
  expect(first).toMatchObject({ http: false, notes: [{ label: 'No HTTP' }] });
  expect(first.buildNotes.join()).not.toContain('is not run');
  expect((await generated(files, saved, first)).http).toBe(false);
});

test.each([
  ['listens too', { 'lib/status.js': 'server.listen(port)' }, {}],
  ['has a web process', { Procfile: 'web: node index.js' }, {}],
  ['has a port in its recipe', {}, { port: 3000 }],
  ['is deployed with a port', {}, {}, { service: 'web', port: 3000 }],
])('a bot that %s answers HTTP', async (_what, files, saved, deployed) =>
  expect((await generated({ ...bot, ...files }, saved, deployed)).port).toBe(3000),
);

test('a Procfile with several processes and no web is refused as that', () =>
  expect(generated({ ...python, Procfile: 'worker: a\nclock: b' })).rejects.toThrow(/no "web" line.*worker, clock/));
