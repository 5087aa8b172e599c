import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { button } from '../renderer/owner.ts';
import { terminalOn } from '../renderer/terminal.ts';
import { startBackupServer } from '../support/backups.ts';
import { checkScreen, startBrowser } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { startHallvi } from '../support/hallvi.ts';
import { startAdapter } from '../support/mcp.ts';
import { describeWith } from '../support/needs.ts';
import { approvalOf } from '../support/providers/accounts.ts';
import { addShop } from '../support/releases.ts';
import { filesHolding } from '../support/scratch.ts';

const secret = 'plum-Orchard-91-quiet-harbour';

/** It echoes the marker on both of its ports. */
const serverCode = `const version = require('node:fs').readFileSync('/app/version', 'utf8');
process.on('SIGTERM', () => process.exit());
const serve = (port) => require('node:http').createServer(async (request, response) => {
  let body = '';
  for await (const chunk of request) body += chunk;
  if (request.url === '/missing') return response.writeHead(404).end('No such page');
  if (request.url === '/hang') return console.log('Hanging');
  const { THEME: theme, MAIL_LOGIN: login } = process.env;
  response.end(JSON.stringify({ version, port, url: request.url, marker: request.headers['x-marker'], body, theme, login }));
}).listen(port);
[3000, 4000].forEach(serve);
`;

const compose = `services:
  web:
    build: .
    ports: ["80:3000"]
  db:
    image: local/postgres:1
    environment: { POSTGRES_PASSWORD: "\${DB_PASSWORD}" }
    volumes: ["pg:/var/lib/postgresql/data"]
  maria:
    image: local/mariadb:1
    environment: { MARIADB_ROOT_PASSWORD_FILE: /password, MARIADB_DATABASE: shop }
    volumes: ["./password:/password:ro", "maria:/var/lib/mysql"]
  cache:
    image: local/redis:1
    command: [redis-server, --requirepass, "\${DB_PASSWORD}"]
    volumes: ["cache:/data"]
  worker:
    image: local/busybox:1
    stop_signal: KILL
    command: sleep 1d
    deploy: { replicas: 2 }
  bare:
    build: { dockerfile: bare.Dockerfile, context: . }
    stop_signal: KILL
volumes: { pg: {}, maria: {}, cache: {} }
`;

const files = {
  'compose.yaml': compose,
  'server.cjs': serverCode,
  password: 'the-root-password',
  'bare.Dockerfile': 'FROM scratch\nCOPY --from=local/busybox:1 /bin/busybox /sleep\nCMD ["/sleep", "1d"]\n',
};

describeWith(['docker', 'postgres', 'mariadb', 'redis', 'browser'], 'the everyday commands', () => {
  const world = shared(async () => {
    const images = ['local/node:1', 'local/busybox:1', 'local/postgres:1', 'local/mariadb:1', 'local/redis:1'];
    const [hallvi, server] = await Promise.all([startHallvi(), startBackupServer(images)]);
    const shop = await addShop({ hallvi, server }, files, { name: 'shop' });
    await shop.putSecret('MAIL_LOGIN', secret);
    await shop.putSecret('DB_PASSWORD', 'the-databases-password');
    await shop.saveRecipe({ service: 'web', port: 3000, endpoints: [{ service: 'web', port: 4000 }] });
    const { result: deployed } = await shop.must('/deploy');
    return { hallvi, server, shop, deployed };
  });
  const printed = async (message) => (await world.shop.must(message)).evidence[0].output;
  const failure = async (message) => (await world.shop.ask(message)).failure;
  const containersOf = async (service) =>
    (
      await world.server.run(
        `docker ps --filter label=com.docker.compose.service=${service} --format '{{.Names}}' | sort`,
      )
    ).split('\n');
  const processesOf = async (service) => world.server.run(`docker top ${(await containersOf(service))[0]} -o pid,args`);
  async function inMode(permissionMode, work) {
    await world.shop.change({ permissionMode });
    await work().finally(() => world.shop.change({ permissionMode: 'bypass' }));
  }

  test('/status says what runs, as the server shows it', async () => {
    const { shop, server, deployed } = world;
    const { result, answer } = await shop.must('/status');
    expect(result).toMatchObject({
      ...deployed,
      imageId: await server.run(`docker inspect -f '{{.Image}}' ${(await containersOf('web'))[0]}`),
      endpoints: [{ service: 'web', port: 3000, url: deployed.address }, { port: 4000 }],
      services: { web: 'running', db: 'running' },
      data: expect.arrayContaining(['db:/var/lib/postgresql/data']),
      problem: null,
    });
    expect(answer).toContain(`Release: 1, commit ${deployed.commit.slice(0, 7)}`);
    expect(JSON.stringify(result).length).toBeLessThan(800);
  });

  test('/request checks a marker in one call, at either endpoint, and an HTTP error is a result', async () => {
    const { shop, hallvi } = world;
    const marker = randomUUID();
    const { result } = await shop.must(`/request GET /api -H "X-Marker: ${marker}"`);
    expect([result.status, JSON.parse(result.body)]).toMatchObject([
      200,
      { marker, port: 3000, login: '[redacted MAIL_LOGIN]' },
    ]);
    expect(filesHolding(hallvi.stateDir, secret)).toEqual([]);
    const posted = await shop.must('/request POST //other.test/a --body hello --service web:4000');
    expect(JSON.parse(posted.result.body)).toMatchObject({ port: 4000, url: '//other.test/a', body: 'hello' });
    expect(await shop.must('/request get /missing')).toMatchObject({
      answer: expect.stringContaining('answered 404 Not Found'),
      result: { status: 404, body: 'No such page' },
    });
    expect(await failure('/request GET / --service db')).toMatch(/no endpoint "db". It has web:3000, web:4000/);
  });

  test('an agent needs one call for each, as a tool or a verb', async () => {
    const { shop, hallvi } = world;
    const adapter = await startAdapter(hallvi.url);
    const tool = (name, input) => adapter.call(name, { application_id: shop.id, request_key: randomUUID(), ...input });
    const status = await tool('status');
    expect([status.result.release, JSON.stringify(status).length < 1_500]).toEqual([1, true]);
    const answered = await tool('request', { method: 'GET', path: '/api', headers: ['X-Marker: 7f3a9c'] });
    expect(JSON.parse(answered.result.body).marker).toBe('7f3a9c');
    expect(answered).not.toHaveProperty('output');
    expect((await tool('logs', { search: 'not there' })).answer).toMatch(/^Found no line.*The search reached back/);
    expect(await tool('exec_in_service', { command: 'cat version' })).toMatchObject({
      result: { exitCode: 0 },
      output: 'v1',
    });
    const { code, stdout } = await hallvi.cli(['app', 'exec', shop.id, '--service', 'worker', '--', 'echo', 'a  b']);
    expect([code, stdout]).toEqual([0, 'a  b\n']);
  });

  test('a GET waits only in Always ask, and a POST also in Hallvi decides', async () => {
    const { shop, hallvi } = world;
    async function waits(message) {
      const request = await shop.send(message);
      const { command } = await approvalOf(hallvi, shop, request);
      await request.decline();
      await request.until('cancelled');
      return command;
    }
    await inMode('always-ask', async () => expect(await waits('/request GET /')).toMatch(/^GET \/\n/));
    await inMode('pi-decides', async () => {
      await shop.must('/request HEAD /');
      expect(await waits('/request POST /orders -d a=1')).toMatch(/^POST \/orders\n.*\n\na=1$/s);
    });
  });

  test('a POST whose connection is lost has an unknown result', async () => {
    const { shop, server } = world;
    const request = await shop.send('/request POST /hang');
    await expect.poll(async () => server.run(`docker logs ${(await containersOf('web'))[0]}`)).toContain('Hanging');
    server.cutConnections();
    expect(await request.finished()).toMatchObject({
      failure: expect.stringContaining('may have acted on it'),
      evidence: [{ status: 'interrupted' }],
    });
  });

  test('/exec takes one approval, and gives the exit code and redacted output', async () => {
    const { shop, hallvi } = world;
    await inMode('pi-decides', async () => {
      const command = `cat version; echo " it's $MAIL_LOGIN" >&2; rm -rf /data/nothing; exit 3`;
      const request = await shop.send(`/exec ${command}`);
      expect(await approvalOf(hallvi, shop, request)).toMatchObject({ command, risks: [{ kind: 'destroys-data' }] });
      await request.approve();
      expect(await request.until('failed')).toMatchObject({
        result: { service: 'web', exitCode: 3 },
        evidence: [{ exitCode: 3, output: "v1 it's [redacted MAIL_LOGIN]\n" }],
      });
    });
  });

  test('/exec runs once among replicas, and in one that runs', async () => {
    const { server } = world;
    const [first, second] = await containersOf('worker');
    const hostnameOf = (name) => server.run(`docker inspect -f '{{.Config.Hostname}}' ${name}`);
    expect(await printed('/exec --service worker hostname')).toBe(`${await hostnameOf(first)}\n`);
    await server.run(`docker stop ${first}`);
    expect(await printed('/exec --service worker hostname')).toBe(`${await hostnameOf(second)}\n`);
    await server.run(`docker stop ${second}`);
    expect(await world.shop.ask('/exec --service worker hostname')).toMatchObject({
      failure: expect.stringMatching(/did not run. worker is not running: Docker says "exited"/),
      result: { exitCode: null },
    });
    expect((await world.shop.must('/status')).result.services.worker).toBe('exited');
    await server.run(`docker start ${first} ${second}`);
  });

  test('/exec leaves a web container of another deployment alone', async () => {
    const { server } = world;
    const [web] = await containersOf('web');
    const stack = await server.run(`docker inspect -f '{{index .Config.Labels "com.docker.compose.project"}}' ${web}`);
    const labels = [`project=${stack}`, 'service=web', 'oneoff=False', 'container-number=0'];
    const flags = labels.map((label) => `-l com.docker.compose.${label}`).join(' ');
    await server.run(`docker run -d --name draining ${flags} -l hallvi.start=other local/busybox:1 sleep 1d`);
    expect(await printed('/exec cat version')).toBe('v1');
    await server.run('docker rm -f draining');
  });

  test('/exec explains a mistyped service and an image with no shell', async () => {
    expect(await failure('/exec --service wrker ls')).toMatch(/no service "wrker". It has web, .*worker/);
    expect(await failure('/exec --service bare ls')).toMatch(/The image of bare has no shell/);
  });

  test('Stop and the time limit end the command inside its container', async () => {
    const { shop } = world;
    const request = await shop.send(`/exec trap '' TERM; sleep 4001 & echo started; sleep 4002`);
    await request.printed('started');
    expect(await processesOf('web')).toMatch(/sleep 4001/);
    await shop.stop();
    expect(await processesOf('web')).not.toMatch(/sleep 400/);
    expect(await failure('/exec --timeout 4 sleep 4003')).toMatch(/timed out/);
    expect(await processesOf('web')).not.toMatch(/sleep 400/);
  });

  test('/logs searches all of the log, and not what is hidden in it', async () => {
    const { shop } = world;
    const odd = `can't reach $(touch ran) [db]`;
    await shop.must(`/exec -s worker { cat <<'END'\n${odd}\nEND\necho login ${secret}; seq 5000; } >/proc/1/fd/1`);
    const found = await shop.must(`/logs --search "${odd.toUpperCase()}"`);
    expect([found.result.lines, found.evidence[0].output]).toEqual([1, expect.stringContaining(`worker | ${odd}\n`)]);
    expect(await printed('/logs worker --search login')).toMatch(/\| login \[redacted MAIL_LOGIN\]\n$/);
    for (const guess of ['login plum', 'login pear'])
      expect((await shop.must(`/logs worker --search "${guess}"`)).result.lines).toBe(0);
    expect(await printed('/logs worker --search 49 --lines 2 --since 1h')).toMatch(
      /^\S+ worker \| 4998\n\S+ worker \| 4999\n$/,
    );

    expect((await shop.must('/logs worker --search nowhere')).answer).toMatch(
      /^Found no line of worker with “nowhere”. The search reached back to \d+ \w+ \d{4}, \d\d:\d\d \S+ in worker.$/,
    );

    const since = new Date().toISOString();
    await shop.must('/exec -s worker echo later >/proc/1/fd/1');
    expect(await printed(`/logs worker --since ${since}`)).toMatch(/^\S+ worker \| later\n$/);
    expect(await printed(`/logs worker --since ${since} --search 49`)).toBe('');
    expect(await failure('/logs --since yesterday')).toMatch(/is no age or time/);
    expect(await failure('/logs wrker --search a')).toMatch(/no service "wrker"/);
  });

  test('a variable that /set stored reaches the application at /restart', async () => {
    const { shop } = world;
    const theme = async () => JSON.parse((await shop.must('/request GET /')).result.body).theme;
    await shop.must('/set THEME="deep blue"');
    expect(await theme()).toBeUndefined();
    await shop.must('/restart');
    expect([await theme(), await printed('/exec echo $THEME')]).toEqual(['deep blue', 'deep blue\n']);
  });

  test('the Terminal opens a service’s shell and each database’s client, and closing it ends them', async () => {
    const { hallvi, shop } = world;
    const page = await (await startBrowser()).openAsOwner(hallvi, `${shop.path}/terminal`);
    const terminal = terminalOn(page);
    await button(page, 'psql in db').waitFor();
    expect(await button(page, 'Shell in bare').count()).toBe(0);
    await checkScreen(page, 'terminal-services');

    for (const [name, service, prompt, line, answer, process] of [
      [
        'Shell in web',
        'web',
        /# /,
        'cat version; echo " $(stty size)"; sleep 4004',
        /v1 [1-9]\d+ [1-9]\d+/,
        /sleep 4004/,
      ],
      ['psql in db', 'db', /postgres=#/, 'SELECT 6 * 7;', /42/, /psql/],
      ['mariadb in maria', 'maria', /\[shop\]>/, 'SELECT 6 * 7;', /42 \|/, /mariadb -u/],
      ['redis-cli in cache', 'cache', /6379>/, 'incrby answer 42', /\(integer\) 42/, /redis-cli/],
    ]) {
      await button(page, name).click();
      await terminal.sees(prompt);
      await terminal.enter(line);
      await terminal.sees(answer);
      await expect.poll(() => processesOf(service)).toMatch(process);
      await checkScreen(page, `terminal-${service}`);
      await button(page, 'Close').click();
      await expect.poll(() => processesOf(service)).not.toMatch(process);
    }

    await button(page, 'psql in db').click();
    await terminal.sees(/postgres=#/);
    await terminal.enter('\\q');
    await button(page, 'Open psql again').waitFor();
    expect(page.problems).toEqual([]);
  });

  test('under a backup plan, /exec comes after a backup unless it only reads, and /status names that backup', async () => {
    const { shop, server } = world;
    await shop.must(`/exec -s db PGPASSWORD=$POSTGRES_PASSWORD psql -U postgres -c 'CREATE TABLE orders AS SELECT 1'`);
    await shop.must(
      `/exec -s maria MYSQL_PWD=$(cat /password) mariadb -u root -e 'CREATE TABLE shop.orders AS SELECT 1 AS n'`,
    );
    await shop.must(`/backup plan ${await server.run('mkdir kept && echo "$PWD/kept"')}`);
    expect((await shop.must('/exec ls')).result).toEqual({ service: 'web', exitCode: 0 });
    const { result, answer } = await shop.must('/exec touch /tmp/changed');
    expect(answer).toContain(`/restore ${result.backup.id}`);
    expect((await shop.must('/status')).result.lastBackup).toMatchObject(result.backup);
  });

  test('with the server lost, /status gives what was last seen and the others say why they did not run', async () => {
    const { shop, server } = world;
    await shop.must('/restart');
    const before = (await shop.must('/status')).result;
    const [web] = await containersOf('web');
    await server.run(`docker stop ${web}`);
    const stopped = (await shop.must('/status')).result;
    expect([before.condition.tone, stopped.condition]).toMatchObject(['live', { tone: 'warn', text: 'web is exited' }]);
    await server.run(`docker start ${web}`);
    const { observedAt } = (await shop.must('/status')).result;
    server.offline = true;
    server.cutConnections();
    const { result, answer } = await shop.must('/status');
    expect(result).toMatchObject({ release: 1, imageId: before.imageId, observedAt, condition: { tone: 'warn' } });
    expect(answer).toContain(`not inspected just now. ${result.problem}`);
    for (const message of ['/exec ls', '/request GET /', '/logs --search a'])
      expect(await failure(message), message).toContain(`:${server.host.port}`);
    server.offline = false;
    expect((await shop.must('/request GET /')).result.status).toBe(200);
  });

  // Last, since the Hallvi that it starts ends with it.
  test('/exec outlives a killed Hallvi, and runs once', async () => {
    const { shop, hallvi, server } = world;
    const request = await shop.send(
      '/exec echo started | tee -a /tmp/runs; until [ -e /tmp/go ]; do sleep 0.1; done; wc -l </tmp/runs',
    );
    await request.printed('started');
    await hallvi.restart();
    await server.run(`docker exec ${(await containersOf('web'))[0]} touch /tmp/go`);
    await shop.continue();
    expect(await request.until('completed')).toMatchObject({
      result: { exitCode: 0 },
      evidence: [{ output: 'started\n1\n' }],
    });
  });
});
