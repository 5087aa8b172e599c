import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { draftFromProject } from '../../../../controller/features/adoption/from-project.ts';
import { secretsLeftIn } from '../../../../controller/features/adoption/values.ts';
import { commands } from '../../../../controller/features/index.ts';
import { localHost } from '../../../../controller/hosts/local.ts';
import { findSlashCommand, readArgument } from '../../../../controller/operator/slash.ts';
import { dataPlaces } from '../../../../controller/runtime/compose/adoption/job.ts';
import { addFiles } from '../../../../controller/runtime/compose/recipe/commit-files.ts';
import { readCompose } from '../../../../controller/runtime/compose/recipe/reader/read.ts';
import { openStore } from '../../../../controller/store/store.ts';
import { cleanUp } from '../../../support/clean-up.ts';
import { clearedEnvironment, scratchFolder } from '../../../support/scratch.ts';
import { scratchVault } from '../../../support/vault.ts';

const write = (folder, files) =>
  addFiles(
    folder,
    Object.entries(files).map(([path, content]) => ({ path, content })),
  );

/** The project's files are read from a real folder. `services` stands for what Docker says of its containers. */
async function draft(onServer, services, committed, saved = {}) {
  const [home, folder, checkout] = [scratchFolder(), scratchFolder(), scratchFolder()];
  await Promise.all([write(folder, onServer), write(checkout, committed ?? {})]);
  const store = openStore(join(home, 'state'));
  cleanUp(() => store.close());
  const running = Object.entries(services).map(
    ([name, { image = name, env = {}, mounts = {}, readOnly = [], ...more }]) => ({
      name,
      image,
      imageId: `sha256:${name}`,
      taggedImageId: `sha256:${name}`,
      replicas: 1,
      containerNames: [`shop-${name}-1`],
      environment: new Map(Object.entries({ PATH: '/bin', ...env })),
      imageEnvironment: new Map([['PATH', '/bin']]),
      mounts: Object.entries(mounts).flatMap(([target, sources]) =>
        [sources].flat().map((source) => ({
          target,
          source: source.replace(/^\./, folder),
          isVolume: !/^[./]/.test(source),
          writable: !readOnly.includes(target),
        })),
      ),
      ports: [],
      networks: ['shop_default'],
      ...more,
    }),
  );
  const files = { composeFiles: [join(folder, 'compose.yaml')], envFiles: [] };
  const subject = {
    store,
    vault: scratchVault(store),
    application: { id: 'new' },
    server: { host: localHost(clearedEnvironment(home)), signal: new AbortController().signal },
    project: { name: 'shop', home, folder, ...files, services: running, joinedNetworks: new Set() },
    checkout,
    hasRepository: Boolean(committed),
    saved,
  };
  const made = await draftFromProject(subject);
  const warnings = secretsLeftIn(subject, made.recipe, made.values);
  const text = (path) => made.recipe.files.find((file) => file.path === path)?.content;
  await addFiles(checkout, made.recipe.files);
  const values = Object.fromEntries(made.values.map(({ name, value }) => [name, value]));
  const { composeFiles, profiles } = made.recipe;
  return {
    ...made,
    released: (await readCompose({ folder: checkout, files: composeFiles, profiles, values })).config.services,
    warnings,
    folder,
    compose: text('compose.yaml'),
    overlay: parse(text('compose.adopted.yaml'), { logLevel: 'error' }),
    values: Object.fromEntries(made.values.map(({ name, kind, value }) => [name, `${kind} ${value}`])),
  };
}

test('a password that the file repeats becomes one secret, and the rest stays as it was written', async () => {
  const file = (password) => `services:
  db: # The database.
    image: db
    environment: { POSTGRES_PASSWORD: "${password}", POSTGRES_USER: shop }
    command: "serve --password ${password}"
  web:
    image: web
    environment:
      - "DATABASE_URL=postgres://shop:${password}@db/shop"
`;
  const { compose, values, overlay } = await draft(
    { 'compose.yaml': `${file('c0st$$5-Dollars')}    # API_TOKEN=4n-0ld-t0ken\n` },
    {
      db: { env: { POSTGRES_PASSWORD: 'c0st$5-Dollars', POSTGRES_USER: 'shop' } },
      web: { env: { DATABASE_URL: 'postgres://shop:c0st$5-Dollars@db/shop' } },
    },
  );
  expect(compose).toBe(file(`\${POSTGRES_PASSWORD}`));
  expect([values, overlay]).toEqual([{ POSTGRES_PASSWORD: 'secret c0st$5-Dollars' }, { services: {} }]);
});

test('a password that is also a service’s name leaves that name alone', async () => {
  const { compose, values } = await draft(
    {
      'compose.yaml':
        'services:\n  vaultwarden:\n    image: vaultwarden\n    environment:\n      DB_PASSWORD: vaultwarden\n',
    },
    { vaultwarden: { env: { DB_PASSWORD: 'vaultwarden' } } },
  );
  expect(parse(compose).services).toEqual({
    vaultwarden: { image: 'vaultwarden', environment: { DB_PASSWORD: `\${DB_PASSWORD}` } },
  });
  expect(values).toEqual({ DB_PASSWORD: 'secret vaultwarden' });
});

test('what a container has wins over a .env that was edited since, and no name gets a second meaning', async () => {
  const { values, overlay, recipe, differences } = await draft(
    {
      'compose.yaml': `services:
  web: { image: web, env_file: .env }
  db: { image: "db:\${DB_TAG}", env_file: db.env, environment: { DB_PASSWORD: "\${DB_PASSWORD}" } }`,
      '.env': 'DB_PASSWORD=edited-later\nCOMPOSE_PROJECT_NAME=shop\n',
    },
    {
      web: { env: { DB_PASSWORD: 'edited-later' } },
      db: { image: 'db:15', env: { DB_PASSWORD: 'in-use-0001', PORT: '5432', PATH: '/opt' } },
    },
  );
  expect(values).toEqual({
    DB_PASSWORD: 'secret edited-later',
    DB_TAG: 'variable 15',
    DB_DB_PASSWORD: 'secret in-use-0001',
    DB_PORT: 'variable 5432',
    DB_PATH: 'variable /opt',
  });
  expect(overlay.services).toEqual({
    db: { environment: { DB_PASSWORD: `\${DB_DB_PASSWORD}`, PORT: `\${DB_PORT}`, PATH: `\${DB_PATH}` } },
  });
  expect(recipe.environmentFor).toEqual(['web']);
  expect(differences).toEqual([expect.stringMatching(/^web also gets DB_TAG, .* its container does not have/)]);
});

test('a mount follows the repository only if it holds nothing else', async () => {
  const same = {
    'compose.yaml': `services:
  web:
    build: .
    volumes: [./same:/same, ./edited:/edited, ./data:/data, ./data/seed:/seed, ./new:/new, /app/node_modules, "kept:/kept"]
volumes: { kept: }`,
    'same/a b': 'one',
    'data/seed': 'seed',
  };
  const paths = ['same', 'edited', 'data', 'new'].map((name) => [`/${name}`, `./${name}`]);
  const mounts = {
    ...Object.fromEntries(paths),
    '/seed': './data/seed',
    '/app/node_modules': 'built',
    '/kept': 'shop_kept',
  };
  const { overlay, folder, followed, compose, recipe } = await draft(
    { ...same, edited: 'by hand', 'data/upload': 'cat', 'new/file': '' },
    { web: { mounts } },
    { ...same, edited: 'as committed' },
  );
  expect(overlay.services.web.volumes.map(({ source }) => source.replace(folder, '.'))).toEqual([
    './edited',
    './data',
    './new',
    './data/seed',
  ]);
  expect([followed, compose]).toEqual([['built', `${folder}/same`], undefined]);
  expect([overlay.volumes, recipe.createVolumes]).toEqual([
    { kept: { name: 'shop_kept', external: true } },
    ['shop_kept'],
  ]);
});

test('what only looks like a secret is pointed out', async () => {
  const { warnings } = await draft(
    { 'compose.yaml': 'services:\n  web: { image: web } # password=0nly-here' },
    { web: {} },
  );
  expect(warnings).toEqual(['compose.yaml seems to hold a secret, on line 2.']);
});

test('what will not be as it is now is said', async () => {
  const committed = {
    'compose.yaml': 'services: { web: { image: "web:2" }, db: { image: db } }',
  };
  const running = { web: { image: 'web:1' }, db: { taggedImageId: 'newer' }, orphan: {} };
  expect((await draft({ 'compose.yaml': '' }, running, committed)).differences).toEqual([
    "compose.yaml differs on the server, and the repository's is used.",
    'web will run web:2 in place of web:1.',
    'The tag db, which db runs, has moved to another image.',
    'orphan is not in the Compose files, so it will no longer run.',
  ]);
});

test.each([
  [{}, /compose.yaml, which is not on the server/],
  [
    { 'compose.yaml': 'services: { web: { image: web, depends_on: [init] }, init: { build: . } }' },
    /init is built from source/,
  ],
  [
    { 'compose.yaml': 'services: { web: { image: web, links: [db] }, db: { image: db } }' },
    /web depends on db, which is not running/,
  ],
  [
    { 'compose.yaml': 'services: { web: { image: web } } # Was s3cr3t-0001.', '.env': 'KEY=s3cr3t-0001' },
    /value of KEY in a comment/,
  ],
])('a project that cannot be run as it is is refused: %#', (files, cause) =>
  expect(draft(files, { web: {} })).rejects.toThrow(cause),
);

test('what is not running stays off, and keeps its volumes for when it is turned on', async () => {
  const { released, off, oneShots, overlay } = await draft(
    {
      'compose.yaml': `services:
  web: { image: web, depends_on: { old: { condition: service_started, required: false } } }
  cron: { image: cron, profiles: [tools] }
  restore: { image: restore, profiles: [tools] }
  wipe: { build: ., profiles: [tools] }
  import: { image: import, profiles: [once], volumes: [/import] }
  old: { image: old }
  seed: { image: seed }`,
    },
    {
      web: {},
      cron: {},
      restore: { replicas: 0 },
      import: { replicas: 0, mounts: { '/import': 'f00' } },
      old: { replicas: 0 },
    },
  );
  expect([Object.keys(released), off, oneShots]).toEqual([
    ['web', 'cron'],
    ['restore', 'wipe', 'import', 'old', 'seed'],
    [],
  ]);
  expect(Object.values(overlay.volumes)).toEqual([{ name: 'f00', external: true }]);
});

test('a one-shot service runs again only if a running one depends on it, or the recipe lists it', async () => {
  const files = {
    'compose.yaml': `services:
  web: { image: web, depends_on: { assets: { condition: service_completed_successfully } } }
  assets: { image: assets, depends_on: [chown] }
  chown: { image: chown }
  warm: { image: warm }
  seed: { image: seed }`,
  };
  const { released, oneShots } = await draft(files, { web: {}, assets: { replicas: 0 } }, undefined, {
    jobs: ['chown', 'warm'],
  });
  expect([Object.keys(released), oneShots.sort()]).toEqual([
    ['web', 'assets', 'chown', 'warm'],
    ['assets', 'chown', 'warm'],
  ]);
  await expect(draft(files, { web: { replicas: 0 } })).rejects.toThrow('No container of shop is running');
});

test('a service keeps its number of containers, unless each has a volume of its own', async () => {
  const files = { 'compose.yaml': 'services: { web: { image: web, scale: 2 }, worker: { image: worker } }' };
  const { released } = await draft(files, { web: {}, worker: { replicas: 3 } });
  expect(released).toMatchObject({ web: { scale: 1, deploy: { replicas: 1 } }, worker: { deploy: { replicas: 3 } } });
  await expect(draft(files, { web: { replicas: 2, mounts: { '/store': ['one', 'two'] } } })).rejects.toThrow(
    /of web .* each have their own volume or folder at \/store/,
  );
});

test('a network that nothing will use is held, and the services that need none are named', async () => {
  const { oldNetworks, stillRunnable } = await draft(
    {
      'compose.yaml': `services:
  web: { image: web, networks: [default, front] }
  proxied: { image: proxied, networks: [front] }
  agent: { image: agent, network_mode: host }
  tool: { image: tool, profiles: [tools] }
networks: { front: { name: front } }`,
    },
    { web: { networks: ['shop_default', 'front'] }, proxied: { networks: ['front'] }, agent: { networks: ['host'] } },
  );
  expect([oldNetworks, stillRunnable]).toEqual([['shop_default'], ['proxied', 'agent']]);
});

test('what an image was built from, and the commit lacks, is named', async () => {
  const same = {
    'compose.yaml': 'services: { web: { build: ., volumes: [./uploads:/uploads] }, api: { build: api } }',
    '.dockerignore': '# Not in the image\r\n/tmp/\r\n**/*.log\r\n!keep.log\r\napi\r\n',
    'api/main.py': '',
  };
  const unbuilt = { 'uploads/cat': '', 'tmp/.a': '', 'www/.x.log': '', 'node_modules/a/b': '', '.git/HEAD': '' };
  const { differences, dropsEdits, folder } = await draft(
    { ...same, ...unbuilt, 'www/index.html': 'hotfix', 'www/my config.json': '{}', 'keep.log': '' },
    { web: { mounts: { '/uploads': './uploads' } }, api: {} },
    { ...same, 'www/index.html': 'committed', 'www/removed.html': '' },
  );
  expect(dropsEdits).toBe(true);
  expect(differences).toEqual([
    `web will be built from the commit, and not from ${folder}. Edited there: www/index.html. Only there: keep.log, www/my config.json. Missing there: www/removed.html. Commit what the image needs.`,
  ]);
});

test('the safety copy takes each place once, and none of the server’s own', () => {
  const sources = [
    'shop_data',
    '/srv/shop',
    '/srv/shop/uploads',
    '/srv/shop2',
    '/var/run/docker.sock',
    '/etc/localtime',
    '/home/me',
  ];
  const mounts = [...sources.map((source) => ({ source, writable: true })), { source: '/srv/music', writable: false }];
  expect(dataPlaces({ home: '/home/me', services: [{ mounts }, { mounts }] })).toEqual([
    '/srv/shop',
    '/srv/shop2',
    'shop_data',
  ]);
});

test.each([
  ['/adopt', 'list_compose_projects', { input: {} }],
  ['/adopt list', 'adopt', { input: { project: 'list' } }],
  ['/adopt --no-copy shop', 'adopt', { input: { project: 'shop', noCopy: true } }],
  ['/adopt my shop', 'adopt', { usage: expect.stringContaining('/adopt shop') }],
])('%s is %s', (text, name, read) => {
  const { command, argument } = findSlashCommand(commands, text);
  expect([command.name, readArgument(command, argument)]).toEqual([name, read]);
});

test('a password in a command, or under a short name, becomes a secret', async () => {
  const env = { ADMIN_PW: 'Tr0ub4dor-x9', CACHE: 'redis://:c4che-pw@cache' };
  const services = `services:
  web: { image: web, environment: ${JSON.stringify(env)} }
  cache: { image: cache, command: redis-server --requirepass c4che-pw }`;
  const { compose, values, released } = await draft({ 'compose.yaml': services }, { web: { env }, cache: {} });
  expect(values).toEqual({ ADMIN_PW: 'secret Tr0ub4dor-x9', REDIS_PASSWORD: 'secret c4che-pw' });
  expect(compose).not.toMatch(/Tr0ub4dor|c4che/);
  expect(released.web.environment).toEqual(env);
  expect(String(released.cache.command)).toMatch(/--requirepass.c4che-pw/);
});

test('no empty folder stands in for a read-only path that no backup has', async () => {
  const mounts = { '/html': './html', '/data': './data', '/thumbs': './data/thumbs' };
  const { overlay } = await draft(
    {
      'compose.yaml':
        'services: { web: { image: web, volumes: [./html:/html:ro, ./data:/data, ./data/thumbs:/thumbs:ro] } }',
    },
    { web: { mounts, readOnly: ['/html', '/thumbs'] } },
  );
  expect(overlay.services.web.volumes.map(({ target, bind }) => [target, bind.create_host_path])).toEqual([
    ['/html', false],
    ['/data', true],
    ['/thumbs', true],
  ]);
});
