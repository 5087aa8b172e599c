import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { recipeInput } from '../../../../controller/contract/recipe.ts';
import { addedFiles, chooseFiles } from '../../../../controller/runtime/compose/recipe/choose-files.ts';
import { scratchFolder } from '../../../support/scratch.ts';

/** An object stands for its JSON. */
function commit(files) {
  const folder = scratchFolder();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    if (typeof content.link === 'string') symlinkSync(content.link, join(folder, path));
    else writeFileSync(join(folder, path), content.constructor === Object ? JSON.stringify(content) : content);
  }
  return folder;
}

const choose = (files, saved = {}, names = {}, deployed = undefined) =>
  chooseFiles(commit(files), recipeInput.parse(saved), { variables: [], secrets: [], ...names }, deployed);
const dockerfileOf = async (...given) => (await choose(...given)).build.generated.content;
const commandOf = async (...given) => JSON.parse(/^CMD (.*)/m.exec(await dockerfileOf(...given))[1]).join(' ');

const node = (fields, files) => ({ 'package.json': { scripts: { start: 'node server.js' }, ...fields }, ...files });
const built = (uses, scripts, files) =>
  node(
    { dependencies: Object.fromEntries(uses.split(' ').map((it) => [it, '1'])), scripts: { build: 'x', ...scripts } },
    files,
  );
const flask = { 'requirements.txt': 'Flask==3.0', 'app.py': 'from flask import Flask\napp = Flask(__name__)' };

describe('A generated Dockerfile', () => {
  test.each([
    [{}, {}, 'RUN npm install\n'],
    [{}, { 'package-lock.json': '' }, 'package.json package-lock.json ./\nRUN npm ci\n'],
    [{}, { 'yarn.lock': '# yarn lockfile v1' }, /yarn@1\n.*yarn install --frozen-lockfile/s],
    [{}, { 'yarn.lock': '__metadata:\r\n  version: 8' }, /cli-dist@4\n.*yarn install --immutable/s],
    [{}, { 'pnpm-lock.yaml': `lockfileVersion: '6.0'\n${'#'.repeat(1_100_000)}` }, 'pnpm@8\n'],
    [{}, { 'bun.lock': '' }, /bun@1\n.*bun install --frozen-lockfile/s],
    [{ packageManager: 'pnpm@9.1.0+sha1.ab' }, { 'package-lock.json': '' }, /pnpm@9.1.0\n.*RUN pnpm install\n/s],
    [{ packageManager: 'pnpm@1; reboot' }, {}, 'RUN npm install\n'],
    [{ scripts: { start: 'node .', postinstall: 'node setup' } }, {}, 'COPY --chown=node:node . ./\nRUN npm install'],
  ])('installs %j as its lock file says, case %#', async (fields, files, expected) => {
    expect(await dockerfileOf(node(fields, files))).toMatch(expected);
  });

  test.each([
    [{ 'uv.lock': '', 'pyproject.toml': '' }, 'uv sync --frozen'],
    [{ 'poetry.lock': '' }, 'poetry install --only main'],
    [{ 'pdm.lock': '' }, 'pdm sync --prod'],
    [{ 'Pipfile.lock': '' }, 'pipenv sync'],
    [{}, 'requirements.txt ./\nRUN pip install --requirement requirements.txt\nRUN pip install gunicorn\n'],
    [{ 'requirements.txt': 'flask\nGunicorn[gevent]>=21' }, 'requirements.txt\nCOPY'],
    [{ 'requirements.txt': '-r requirements/base.txt' }, ' . ./\nRUN pip install --requirement'],
  ])('installs Python’s %j', async (files, expected) => {
    expect(await dockerfileOf({ ...flask, ...files })).toContain(expected);
  });

  const python = (range) => ({ ...flask, 'pyproject.toml': `[project]\nrequires-python = "${range}"` });
  test.each([
    ['node:24', node({ engines: { node: '>=18' } })],
    ['node:22', node({ engines: { node: '^20.19 || ^22.12' } })],
    ['node:26', node({ engines: { node: '>=25' } })],
    ['node:18', node({ engines: { node: '18.x' } })],
    ['node:20.11.1', node({ engines: { node: '22' } }, { '.nvmrc': '\uFEFFv20.11.1\r\n' })],
    ['node:22', node({}, { '.nvmrc': '# Ours\nlts/Jod' })],
    ['node:24', node({}, { '.node-version': 'lts/*' })],
    ['node:20.1.0', node({}, { '.tool-versions': 'ruby 3.3.0\nnodejs 20.1.0' })],
    ['python:3.13', python('~=3.9')],
    ['python:3.11', python('>= 3.9, !=3.10.1, <3.12')],
    ['python:3.10', python('~=3.10.2')],
    ['python:3.12', python('==3.12.*')],
    ['python:3.14', python('>=3.14')],
    ['python:3.11.4', { ...flask, 'runtime.txt': 'python-3.11.4' }],
  ])('starts from %s, case %#', async (image, files) => {
    expect((await dockerfileOf(files)).split('\n')[0]).toBe(`FROM ${image}`);
  });

  const py = (files) => ({ 'requirements.txt': '', ...files });
  test.each([
    ['npm run start', built('vite express', { start: 'node server.js' }, { 'index.html': 'a' })],
    ['npm run start:prod', built('@nestjs/core', { start: 'nest start', 'start:prod': 'node dist/main' })],
    ['npx next start', built('next', { start: 'next dev' })],
    ['node .output/server/index.mjs', built('nuxt')],
    ['node build', built('@sveltejs/kit @sveltejs/adapter-node vite')],
    ['node dist/server/entry.mjs', built('astro @astrojs/node', { start: 'astro dev' })],
    ['node lib/web.js', node({ scripts: {}, main: 'lib/web.js' }, { 'lib/web.js': 'app.listen(port)' })],
    ['sh -c node a.js --port $PORT', node({}, { ...flask, Procfile: '\uFEFFweb: node a.js --port $PORT\r\n' })],
    [/gunicorn .* app:app$/, { ...flask, ...built('tailwindcss') }],
    [/gunicorn .* run:app$/, py({ 'run.py': 'app = create_app()', 'shop/__init__.py': 'import flask' })],
    [/gunicorn .* 'shop:create_app\(\)'$/, py({ 'shop/__init__.py': 'import flask\ndef create_app():' })],
    [
      /uvicorn .* app.main:api$/,
      py({ 'app/main.py': 'api: FastAPI = fastapi.FastAPI()', 'tests/app.py': flask['app.py'] }),
    ],
    [/streamlit run Home.py/, py({ 'Home.py': 'import streamlit as st' })],
    ['python server.py', py({ 'server.py': 'HTTPServer(address, Handler).serve_forever()' })],
    [
      /^sh -c python manage.py collectstatic --noinput && exec gunicorn .* config.wsgi$/,
      py({
        'manage.py': 'os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings.local")',
        'config/wsgi.py': 'application = 1',
        'config/settings/base.py': 'STATIC_ROOT = "a"',
      }),
    ],
  ])('starts with %s', async (command, files) => {
    expect(await commandOf(files)).toMatch(command);
  });

  test.each([
    ['public', built('gatsby', { start: 'gatsby develop' }), false],
    ['build', built('react-scripts', { start: 'react-scripts start' }, { 'public/index.html': 'a' }), true],
    [
      'out',
      built('next', { start: 'next start' }, { 'next.config.mjs': 'export default { output: "export" }' }),
      false,
    ],
    [
      'www',
      built('vite', { start: 'vite --open' }, { 'index.html': 'a', 'vite.config.ts': "{ outDir: './www' }" }),
      true,
    ],
  ])('serves the site that is built in %s', async (folder, files, singlePage) => {
    const text = await dockerfileOf(files);
    expect([/for folder in ([^ ;]+)/.exec(text)[1], text.includes(" /index.html'")]).toEqual([folder, singlePage]);
  });

  test('serves pages as they are, when package.json only has tools', async () => {
    expect(await dockerfileOf(node({ scripts: { lint: 'x' } }, { 'public/index.html': 'a' }))).toContain(
      'COPY public /srv',
    );
  });

  test.each([
    [8080, 'app.listen(8080)', {}],
    [4000, 'const port = 4000;\napp.listen(port)', {}],
    [5000, "app.listen({ host: '::', port: 5000 })", {}],
    [3000, 'app.listen(process.env.PORT || 8080)', {}],
    [3000, 'const { PORT = 81 } = process.env;\nadmin.listen(9000)', {}],
    [81, 'app.listen(8080)', { port: 81 }],
  ])('exposes %d for %j', async (port, code, saved) => {
    expect(await dockerfileOf(node({}, { 'server.js': code }), saved)).toContain(`ENV PORT=${port}\nEXPOSE ${port}\n`);
  });

  test('takes the recipe’s commands before the Procfile’s, and keeps their text', async () => {
    const files = node({}, { Procfile: 'web: a\n# old: b\nrelease: migrate\nworker: c' });
    expect(await choose(files)).toMatchObject({
      migrate: 'migrate',
      buildNotes: [expect.stringContaining('"worker"')],
    });
    expect((await choose(files, { migrate: 'mine' })).migrate).toBe('mine');
    expect(await commandOf(files, { start: 'echo "a"\nRUN b' })).toBe('sh -c echo "a"\nRUN b');
  });

  test.each([
    [
      node({ scripts: {}, main: 'index.js' }, { 'index.js': 'exports.a = 1' }),
      /no "start" script.*set the start command/,
    ],
    [built('@sveltejs/kit vite'), /needs @sveltejs\/adapter-node/],
    [py({ 'main.py': 'print(1)' }), /no Procfile/],
    [{ ...built('vite', {}, { 'index.html': 'a' }), Gemfile: '' }, /generates one only for/],
    [{ 'index.html': 'a', 'config.php': 'secret' }, /generates one only for/],
    [{ 'public/index.html': 'a', 'public/config.php': 'secret' }, /generates one only for/],
    [{ 'api/Dockerfile': '', 'apps/web/package.json': {} }, /set that in the recipe: api, apps\/web\./],
    [{ 'package.json': '{"a": 1,}' }, /package.json cannot be read.*position 8/],
    [{ 'package.json': '[]' }, /package.json cannot be read.*must be a set of named fields/],
    [{ ...flask, 'pyproject.toml': '[a' }, /pyproject.toml cannot be read/],
    [node({}, { '.nvmrc': 'system' }), /.nvmrc asks for Node "system"/],
    [python('<3'), /pyproject.toml asks for Python "<3"/],
    [{ 'package.json': { link: import.meta.filename } }, /package.json leads out of the repository/],
  ])('is refused with the cause, case %#', (files, message) => expect(choose(files)).rejects.toThrow(message));

  test('keeps data folders, but never the code', async () => {
    expect(await dockerfileOf(flask, { dataFolders: ['./data/', '/var/my files'] })).toContain(
      'VOLUME ["/app/data", "/var/my files"]',
    );
    await expect(choose(flask, { dataFolders: ['/app'] })).rejects.toThrow('holds the code');
    expect((await choose({ Dockerfile: '' }, { dataFolders: ['data'] })).buildNotes[0]).toContain(
      '"dataFolders" is not used',
    );
  });
});

describe('A static site', () => {
  const page = { 'index.html': '<a href="files/sample.db?v=1">Sample</a>' };
  const removed = (text) => /^RUN rm -rf --((?: \\\n.*?)+)(?<!\\)$/m.exec(text)?.[1].split(' \\\n    ').slice(1) ?? [];
  const backend = { 'backend/app.py': '', 'backend/requirements.txt': '', 'backend/db.sqlite': '' };

  test.each([
    [backend, ['/srv/backend']],
    [{ 'server/src/index.js': 'app.listen(81)', 'server/settings.json': '' }, ['/srv/server']],
    [
      { 'shop/package.json': { dependencies: { fastify: '5' } }, 'my tool/go.mod': '' },
      ["'/srv/my tool'", '/srv/shop'],
    ],
    [{ 'server.js': 'http.createServer(answer)' }, ['/srv/server.js']],
    [{ 'requirements.txt': '', 'lib/keys.py': '' }, ['/srv/requirements.txt', '/srv/lib/keys.py']],
    [{ 'data/users.sqlite3': '', 'prod.env': '', 'files/sample.db': '' }, ['/srv/data/users.sqlite3', '/srv/prod.env']],
    [{ 'files/main.py': '', 'files/sample.db': '', 'files/site.css': '' }, ['/srv/files/main.py']],
    [{ 'js/app.js': 'history.listen(go)', 'api/prices.json': '', 'lessons/loops.py': '' }, []],
  ])('with %j leaves out %j, and says so', async (files, paths) => {
    const { build, buildNotes } = await choose({ ...page, ...files });
    expect(removed(build.generated.content)).toEqual(paths);
    expect(buildNotes.some((note) => note.startsWith('Left out'))).toBe(paths.length > 0);
  });

  test('that is served from the top after a build leaves out the same', async () => {
    const text = await dockerfileOf(built('tailwindcss', {}, { ...page, ...backend }));
    expect(text).toContain('RUN npm run build\nRUN rm -rf -- \\\n    backend\nRUN for folder in dist build .;');
  });

  test.each([
    ['server', built('vite express', {}, { ...page, 'server/index.js': 'app.listen(3001)' })],
    ['backend', { 'public/index.html': 'a', ...backend }],
  ])('says that %s is not run', async (folder, files) => {
    const { build, buildNotes } = await choose(files);
    expect(buildNotes).toContainEqual(expect.stringContaining(`is not run: ${folder}.`));
    expect(removed(build.generated.content)).toEqual([]);
  });

  test('is not made of an application’s documentation, unless it is deployed so', async () => {
    const docs = { 'docs/index.html': 'a' };
    const django = {
      ...docs,
      'requirements.txt': 'django',
      'src/manage.py': 'os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")',
      'src/shop/settings.py': 'STATIC_ROOT = "a"',
      'src/shop/wsgi.py': 'application = get_wsgi_application()',
    };
    expect(await commandOf(django)).toMatch(/python src\/manage.py collectstatic .* --pythonpath src shop.wsgi$/);
    await expect(choose({ ...docs, ...backend })).rejects.toThrow('set that in the recipe: backend, docs.');
    const deployed = await choose(docs);
    for (const files of [django, { ...docs, ...backend }])
      expect(await dockerfileOf(files, {}, {}, deployed)).toBe(deployed.build.generated.content);
  });

  test('says that it has no use for data folders', async () => {
    expect((await choose(page, { dataFolders: ['uploads'] })).buildNotes[0]).toContain('"dataFolders" is not used');
  });
});

describe('A folder of a monorepo', () => {
  const workspace = {
    'pnpm-workspace.yaml': 'packages: [apps/*, "!apps/old"]',
    'pnpm-lock.yaml': '',
    'package.json': {},
  };
  test.each([
    ['apps/web', 'COPY package.json ./\nCOPY . .', workspace],
    ['.', 'COPY ["package.json", "pnpm-lock.yaml", "./"]', workspace],
    ['.', 'COPY --chown=1 apps/web/*.json ./\nCOPY --from=build /out /out', {}],
    ['.', 'COPY . .', workspace],
    ['apps/web', 'COPY . .', {}],
    ['apps', 'ADD ./web /web', {}],
  ])('is built from %s with %j', async (context, text, files) => {
    const chosen = await choose(
      { ...files, 'apps/web/Dockerfile': text, 'apps/web/package.json': {} },
      { folder: 'apps/web' },
    );
    expect(chosen).toMatchObject({ dockerfile: 'apps/web/Dockerfile', build: { context } });
  });

  test.each([
    ['apps/web', '.', 'Node 22 with pnpm'],
    ['apps/old', 'apps/old', 'Node 22 with npm'],
  ])('%s is installed from %s', async (folder, context, kind) => {
    const files = { ...workspace, '.nvmrc': '22', [`${folder}/package.json`]: node()['package.json'] };
    expect((await choose(files, { folder: `/${folder}/` })).build).toMatchObject({ context, generated: { kind } });
  });

  test('must be in the commit', async () => {
    await expect(choose({ web: 'a file' }, { folder: 'web' })).rejects.toThrow('has no such folder');
    await expect(choose({ web: { link: scratchFolder() } }, { folder: 'web' })).rejects.toThrow('leads out');
    expect(recipeInput.safeParse({ folder: 'a/../..' }).success).toBe(false);
  });
});

describe('What a build is given', () => {
  const names = { variables: ['URL', 'UNASKED'], secrets: ['KEY', 'NPM_TOKEN'] };

  test('a variable for each ARG, and never a secret', async () => {
    const Dockerfile =
      'ARG BASE=a\nFROM $BASE\nARG BASE\narg TARGETARCH\nARG TITLE="My shop" \\\n # why\n URL\nARG KEY=none\nARG SIZE';
    const { build, buildNotes } = await choose({ Dockerfile }, {}, names);
    expect(build.args).toEqual(['URL']);
    expect(buildNotes).toEqual([
      expect.stringMatching(/^ARG KEY in Dockerfile keeps its default, because KEY is a secret/),
      'ARG SIZE in Dockerfile gets no value. To give it one, add a variable named SIZE.',
    ]);
  });

  test('a secret for each mount of one', async () => {
    const Dockerfile =
      'RUN --mount=type=cache,id=KEY --mount=id=npm-token,type=secret a\nRUN --mount=type=secret,target=/a/key --mount=type=secret,id=b,required=false b';
    const { build, buildNotes } = await choose({ Dockerfile }, {}, names);
    expect(build.secrets).toEqual({ 'npm-token': 'NPM_TOKEN', key: 'KEY' });
    expect(buildNotes).toEqual([expect.stringContaining('Add a secret named B.')]);
    await expect(choose({ Dockerfile: Dockerfile.replace('=false', '') }, {}, names)).rejects.toThrow('named B');
  });

  test('a generated build gets the secrets that the recipe or .npmrc names', async () => {
    const files = built('next', {}, { '.npmrc': `//a/:_authToken=\${NPM_TOKEN}` });
    expect((await choose(files, {}, names)).build).toMatchObject({ args: names.variables });
    expect((await choose(files, {}, names)).build.secrets).toEqual({ NPM_TOKEN: 'NPM_TOKEN' });
    expect(Object.keys((await choose(files, { buildSecrets: ['KEY'] }, names)).build.secrets)).toEqual(names.secrets);
    await expect(choose(files, { buildSecrets: ['GONE'] }, names)).rejects.toThrow('named GONE');
  });

  test('a call that an older Hallvi sealed builds as it did', () => {
    const [{ content }] = addedFiles({ dockerfile: 'docker/Dockerfile', absentEnvFiles: [] });
    expect(JSON.parse(content)).toEqual({
      services: { web: { build: { context: '.', dockerfile: 'docker/Dockerfile' } } },
    });
  });
});
