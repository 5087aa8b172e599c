import { expect, test } from 'vitest';
import { completed, ended, startBackupServer } from '../support/backups.ts';
import { checkScreen, startBrowser } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { addShop, dockerfile, shopFiles, startVisitors } from '../support/releases.ts';
import { scratchFolder } from '../support/scratch.ts';

const compose = (services, more) => ({ 'compose.yaml': JSON.stringify({ services, ...more }) });
const web = { build: '.', image: 'shop', ports: ['80:3000'] };
const code = (change) => ({
  'server.cjs': shopFiles['server.cjs'].replace("if (pathname === '/env')", `${change}\n$&`),
});

describeWith(['docker', 'postgres', 'restic', 'browser'], 'stacks that are one step off the usual', () => {
  const world = shared(async () => {
    const destination = scratchFolder();
    const server = await startBackupServer(['local/node:1', 'local/postgres:1'], { disk: destination });
    return { server, hallvi: await startHallvi(), destination };
  });
  async function add(files, recipe) {
    const app = await addShop(world, files);
    if (recipe) await app.saveRecipe(recipe);
    const send = (message, changes) => {
      if (changes) app.repository.commit(changes);
      return app.send(message);
    };
    return {
      ...app,
      must: async (...request) => completed(await send(...request)),
      failure: async (...request) => (await ended(await send(...request))).failure,
    };
  }
  /** So that the two cores are not shared with every earlier test's application. */
  const remove = (app) => app.compose('down');

  test('an application that insists on its Host is probed and visited with it', async () => {
    const insists = `if (request.headers.host !== 'shop.test') return response.writeHead(400).end();
      if (pathname === '/headers') return response.end(JSON.stringify(request.headers));`;
    const app = await add({
      'server.cjs': shopFiles['server.cjs'].replace('  try {', `${insists}\n$&`),
    });
    expect((await app.must('/deploy')).answer).toContain('it refuses this Host');
    expect((await app.must('/check')).answer).not.toContain('All checks held');

    await app.saveRecipe({ host: 'shop.test', healthSeconds: 5 });
    await app.must('/deploy', { version: 'v2' });
    const forged = { 'x-real-ip': '8.8.8.8', 'x-forwarded-for': '8.8.8.8', forwarded: 'for=8.8.8.8' };
    const headers = JSON.parse(await app.visit('/headers', { headers: forged }));
    expect(headers).toMatchObject({
      'x-real-ip': '127.0.0.1',
      'x-forwarded-for': '127.0.0.1',
      'x-forwarded-proto': 'http',
      'x-forwarded-host': 'shop.test',
    });
    expect(headers.forwarded).toBeUndefined();
    expect(await app.failure('/deploy', { version: 'sick' })).toContain('answers HTTP 500');
    expect(await app.visit()).toBe('v2');
    await remove(app);
  });

  test('a container that is not root can write to its new folders, and a read-only one reads its secret', async () => {
    const service = { ...web, read_only: true, secrets: ['key'], volumes: ['./data:/data', './logs:/logs'] };
    const app = await add({
      ...compose({ web: service }, { secrets: { key: { file: './key.txt' } } }),
      Dockerfile: `${dockerfile}RUN echo 'shop:x:1234:1235::/:/bin/sh' >>/etc/passwd\nUSER shop\n`,
      'logs/.gitkeep': '',
    });
    await app.putSecret('KEY', "it's\n$ecret");
    await app.must('/deploy');
    for (const path of ['/data/a', '/logs/a'])
      expect(await app.visit(`/write?path=${path}`, { method: 'POST', body: 'kept' })).toBe('');
    expect(await app.visit('/read?path=/run/secrets/key')).toBe("it's\n$ecret");

    await app.putSecret('KEY', 'another-key');
    await app.must('/deploy', { 'logs/readme': 'new' });
    const read = (path) => app.visit(`/read?path=${path}`);
    expect(await Promise.all(['/run/secrets/key', '/data/a', '/logs/readme'].map(read))).toEqual([
      'another-key',
      'kept',
      'new',
    ]);
    expect(await world.server.run(`ls ${app.folder}/secret-files | wc -l`)).toBe('1');
    await remove(app);
  });

  test('a sidecar stays in the web service’s network through a release, a failure, a restart and a restore', async () => {
    const helper = {
      image: 'local/node:1',
      network_mode: 'service:web',
      stop_signal: 'SIGKILL',
      command: `sh -c 'echo helper >/tmp/index.html; exec httpd -f -p 127.0.0.1:9000 -h /tmp'`,
    };
    const app = await add(compose({ web: { ...web, volumes: ['data:/data'] }, helper }, { volumes: { data: {} } }), {
      healthSeconds: 8,
    });
    const reachesHelper = () => expect.poll(() => app.visit('/fetch?path=http://127.0.0.1:9000')).toBe('helper\n');
    await app.must('/deploy');
    await app.must('/deploy', { version: 'v2' });
    await reachesHelper();
    expect(await app.failure('/deploy', { version: 'sick' })).toContain('took no traffic');
    await reachesHelper();
    await app.must('/restart');
    await reachesHelper();
    await app.visit('/write?path=/data/a', { method: 'POST', body: 'kept' });
    await app.must(`/backup plan ${world.destination}`);
    await app.must('/restore latest');
    await reachesHelper();
    await app.must('/backup off');
    await remove(app);
  });

  test('a health check’s start period comes on top of the usual time', async () => {
    const healthcheck = { test: 'wget -qO- http://127.0.0.1:3000/', start_period: '3m' };
    const app = await add(compose({ web: { ...web, healthcheck, command: 'sh -c "sleep 95; exec node server.cjs"' } }));
    expect((await app.must('/deploy')).evidence.at(-1).output).toContain('start period of 180 s');
    await app.saveRecipe({ healthSeconds: 2 });
    expect(await app.failure('/deploy')).toContain('raise healthSeconds');
    await remove(app);
  });

  test('a database that keeps crashing is named at once, and not the web service that waits for it', async () => {
    const db = { image: 'local/postgres:1', entrypoint: 'sh -c "echo no password is set; exit 1"' };
    const app = await add(
      { ...compose({ web: { ...web, depends_on: ['db'] }, db }), version: 'sick' },
      { healthSeconds: 1_800 },
    );
    expect(await app.failure('/deploy')).toMatch(/no password is set.*db keeps exiting/s);
  });

  test('replicas all take traffic, through releases that drop no request', async () => {
    const app = await add({
      ...compose({ web: { ...web, deploy: { replicas: 3 } } }),
      ...code("if (pathname === '/who') return response.end(require('node:os').hostname());"),
    });
    await app.must('/deploy');
    const visitors = await startVisitors((await app.item()).address);
    await app.must('/deploy', { version: 'v2' });
    await app.must('/rollback');
    expect(await visitors.stop()).toEqual({ failures: [], versions: ['v1', 'v2'] });
    const names = new Set();
    for (let visit = 0; visit < 60; visit++) names.add(await app.visit('/who'));
    expect(names.size).toBe(3);
    expect((await app.services()).services).toMatchObject([{ replicas: 3, state: 'running' }]);
    await world.server.run(`docker stop $(${app.folder}/compose ps -q | tail -n 1)`);
    expect((await app.services()).services).toMatchObject([{ replicas: 3, state: 'exited' }]);
    await remove(app);
  });

  test('a settings file or a second port holds nobody, until the file changes', async () => {
    const service = { ...web, ports: ['80:3000', '9090:9090'], volumes: ['./app.conf:/app.conf'] };
    const app = await add({ ...compose({ web: service }), 'app.conf': 'one' }, { port: 3000 });
    const holds = async (changes) => (await app.must('/deploy', changes)).evidence.at(-1).output.includes('Holding');
    await app.must('/deploy');
    expect(await holds({ version: 'v2' })).toBe(false);
    expect(await holds({ 'app.conf': 'two' })).toBe(true);
    expect(await app.visit('/read?path=/app.conf')).toBe('two');
    await app.visit('/write?path=/app.conf', { method: 'POST', body: 'written' });
    expect(await holds({ version: 'v3' })).toBe(true);
    await remove(app);
  });

  test('each endpoint has its link, drops no request in a release, and is watched', async () => {
    const second = "require('node:http').createServer((_, response) => response.end('admin')).listen(3001);";
    const endpoints = [
      { service: 'api', port: 3000 },
      { service: 'web', port: 3001 },
    ];
    const api = { image: 'shop', environment: { MOOD: '$API_MOOD' } };
    const app = await add(
      { ...compose({ web, api }), 'server.cjs': shopFiles['server.cjs'] + second },
      { endpoints, healthSeconds: 8 },
    );
    const { answer } = await app.must('/deploy');
    const [apiUrl, adminUrl] = (await app.deployments()).endpoints.map(({ url }) => url);
    expect(answer).toContain(`api:3000 is at ${apiUrl}`);
    expect(await (await fetch(adminUrl)).text()).toBe('admin');

    const crowds = await Promise.all([(await app.item()).address, apiUrl].map((url) => startVisitors(url, 2)));
    await app.must('/deploy', { version: 'v2' });
    const sick = compose({ web, api: { ...api, environment: { MOOD: 'sick' } } });
    expect(await app.failure('/deploy', { ...sick, version: 'v3' })).toMatch(/api was not healthy.*HTTP 500/);
    await app.must('/restart');
    for (const crowd of crowds) expect(await crowd.stop()).toEqual({ failures: [], versions: ['v1', 'v2'] });

    const page = await (await startBrowser()).openAsOwner(world.hallvi, `${app.path}/deployments`);
    await page.getByText(adminUrl).first().waitFor();
    await checkScreen(page, 'endpoints');
    await page.close();
    expect((await app.must('/check')).evidence.at(-1).output).toContain('api:3000 and web:3001 answer');
    await app.compose('stop api');
    expect((await ended(await app.send('/check'))).evidence.at(-1).output).toContain('api:3000 does not answer');

    await app.saveRecipe({});
    await app.must('/deploy', compose({ web, api }));
    await expect(fetch(apiUrl)).rejects.toThrow();
    await app.must('/rollback');
    expect(await (await fetch(apiUrl)).text()).toBe('v2');
    await remove(app);
  });

  test('a bot deploys, never runs twice, is put back when it crashes, is restored, and is watched', async () => {
    const bot = `const fs = require('node:fs');
      if (fs.readFileSync('version', 'utf8') === 'crashes') setTimeout(() => process.exit(3), 1500);
      fs.appendFileSync('/data/log', 'start ');
      process.on('SIGTERM', () => process.exit(fs.appendFileSync('/data/log', 'stop ')));
      setInterval(() => {}, 1000);`;
    const app = await add(
      { ...compose({ bot: { build: '.', volumes: ['data:/data'] } }, { volumes: { data: {} } }), 'server.cjs': bot },
      { http: false },
    );
    expect((await app.must('/deploy')).answer).toContain('It is running.');
    expect((await app.item()).address).toBeNull();
    await app.must('/deploy', { version: 'v2' });
    expect(await app.compose('exec -T bot cat /data/log')).toBe('start stop start');
    expect(await app.failure('/deploy', { version: 'crashes' })).toMatch(
      /release 2 .* is running.*exited with code 3/s,
    );
    expect(await app.failure('/publish bot.test')).toContain('answers no HTTP');

    await app.must(`/backup plan ${world.destination}`);
    expect((await app.must('/restore latest')).answer).toContain('bot stays up');
    await app.must('/check');
    await app.compose('stop');
    expect((await ended(await app.send('/check'))).evidence.at(-1).output).toContain('bot exited');
  });
});
