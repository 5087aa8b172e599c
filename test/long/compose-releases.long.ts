import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { shared } from '../support/clean-up.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { addShop, startVisitors } from '../support/releases.ts';
import { story } from '../support/story.ts';

// A test makes several releases.
vi.setConfig({ testTimeout: 240_000 });

/** As people save them: a BOM, CRLF, an old `version`, anchors, variables with defaults, and an uncommitted .env. */
const compose = `\uFEFFversion: "3.8"
name: somebody-elses-project
x-logging: &quiet
  logging: { driver: json-file, options: { max-size: 1m } }
x-database: &database
  image: local/postgres:1
  environment: { PGHOST: shop-db, PGUSER: postgres, PGPASSWORD: "\${POSTGRES_PASSWORD}" }
services:
  app:
    build: .
    image: shop
    container_name: shop-app
    ports: ["\${PORT:-8080}:3000"]
    env_file: .env
    environment: { GREETING: "costs $$5", FROM_VARIABLE: "\${POSTGRES_PASSWORD}", UNSET: "\${NOT_GIVEN}" }
    volumes: ["./public:/public:ro", "/etc/hostname:/host:ro"]
    depends_on:
      db: { condition: service_healthy }
      schema: { condition: service_completed_successfully }
  worker:
    <<: *quiet
    image: shop
    restart: always
  db:
    image: local/postgres:1
    container_name: shop-db
    env_file: [.env]
    ports: ["5432:5432"]
    volumes: ["data:/var/lib/postgresql/data", "./db/tuning.conf:/etc/tuning.conf:ro"]
    healthcheck: { test: "pg_isready -h '127.0.0.1' -U postgres", interval: 1s, retries: 60 }
  schema:
    <<: *database
    command: [psql, -c, "create table if not exists runs (at timestamptz); insert into runs values (now())"]
    depends_on:
      db: { condition: service_healthy }
  warm-cache:
    image: local/node:1
    command: "true"
  debugger:
    image: nowhere/debugger
    profiles: [debug]
    ports: ["9000:9000"]
volumes:
  data:
`.replaceAll('\n', '\r\n');

const password = 'pa$$ "word" $HOME';

describeWith(['docker', 'postgres', 'node-red'], 'Compose stacks, side by side on one server', () => {
  const world = shared(async () => {
    const server = await startDockerServer({ images: ['local/node:1', 'local/postgres:1', 'local/node-red:1'] });
    const hallvi = await startHallvi();
    const files = { 'docker-compose.yml': compose, 'public/logo': 'red', 'db/tuning.conf': 'a' };
    return { server, hallvi, shop: await addShop({ server, hallvi }, files) };
  });
  const runs = () =>
    world.shop.compose(
      `exec -T db sh -c 'PGPASSWORD=$POSTGRES_PASSWORD psql -U postgres -Atc "select count(*) from runs"'`,
    );
  const byName = async (application) =>
    Object.fromEntries((await application.services()).services.map((service) => [service.name, service]));

  const chapter = story();

  chapter('a real Compose file with PostgreSQL runs as written, with its ports on loopback', async () => {
    const { server, shop } = world;
    await shop.putSecret('POSTGRES_PASSWORD', password);
    const { evidence } = await shop.must('/deploy');
    expect(JSON.parse(await shop.visit('/env'))).toMatchObject({
      GREETING: 'costs $5',
      FROM_VARIABLE: password,
      POSTGRES_PASSWORD: password,
    });
    expect((await shop.execution(evidence[0].executionId)).output).toContain(
      'Compose warns: The "NOT_GIVEN" variable is not set',
    );
    expect(await runs()).toBe('1');
    expect(await shop.visit('/read?path=/app/.env')).toBe('');
    expect(await server.run(`cat ${shop.folder}/releases/1/docker-compose.yml`)).toBe(compose.trim());

    const services = await byName(shop);
    expect(Object.keys(services).sort()).toEqual(['app', 'db', 'schema', 'warm-cache', 'worker']);
    expect(services).toMatchObject({
      app: { role: 'web', state: 'running', ports: [] },
      db: { role: 'backing', health: 'healthy', restartsByItself: true, ports: [{ address: '127.0.0.1', port: 5432 }] },
      schema: { role: 'job', exitCode: 0, restartsByItself: false },
      'warm-cache': { exitCode: 0, restartsByItself: false },
      worker: { role: 'process', state: 'running', image: services.app.image },
    });
    expect((await shop.item()).stack).toBe('2 processes · 1 service');
  });

  chapter(
    'a release replaces the code and runs the jobs; a rollback runs none; neither touches the database',
    async () => {
      const { shop } = world;
      const before = await byName(shop);
      const visitors = await startVisitors((await shop.item()).address);
      await shop.must('/deploy', { version: 'v2', 'public/logo': 'blue' });
      expect([await shop.visit('/read?path=/public/logo'), await shop.visit('/fetch?path=http://worker:3000')]).toEqual(
        ['blue', 'v2'],
      );
      await shop.must('/rollback');
      expect([await shop.visit('/read?path=/public/logo'), await shop.visit('/fetch?path=http://worker:3000')]).toEqual(
        ['red', 'v1'],
      );
      expect(await visitors.stop()).toEqual({ failures: [], versions: ['v1', 'v2'] });
      expect(await runs()).toBe('2');
      expect((await byName(shop)).db.startedAt).toBe(before.db.startedAt);
    },
  );

  chapter('a failed job takes no traffic, and the services that it changed are put back with their data', async () => {
    const { shop } = world;
    const visitors = await startVisitors((await shop.item()).address);
    shop.repository.commit({
      version: 'v3',
      'db/tuning.conf': 'b',
      'docker-compose.yml': compose.replace('insert into runs', 'insert into nowhere'),
    });
    const { failure } = await shop.ask('/deploy');
    expect(failure).toContain('failed at the step “Start the services”. It took no traffic: release 1');
    expect(failure).toContain('relation "nowhere" does not exist');
    expect(await visitors.stop()).toEqual({ failures: [], versions: ['v1'] });
    expect(await shop.compose('exec -T db cat /etc/tuning.conf')).toBe('a');
    expect(await shop.visit('/fetch?path=http://worker:3000')).toBe('v1');
    expect(await runs()).toBe('2');
  });

  chapter('writable mounts survive, and a service that has one is replaced while requests are held', async () => {
    const { shop } = world;
    const files = {
      'deploy/compose.yaml': `services:
  web:
    build: ..
    ports: ["3000:3000"]
    volumes: ["\${DIR:-../my storage}:/storage", "./uploads:/uploads", "cache:/cache"]
  status: { build: .., ports: ["9100:3000", "127.0.0.1:5432:3000"] }
volumes: { cache: }`,
      'my storage/orders.db': 'seed',
      'my storage/theme.css': 'red',
      'my storage/old.txt': 'old',
    };
    const notes = await addShop(world, files, { permissionMode: 'pi-decides' });
    await notes.saveRecipe({ composeFiles: ['deploy/compose.yaml'], service: 'web', publicPorts: [9100] });
    const first = await notes.send('/deploy');
    expect((await first.until('waiting-for-approval')).attention.reason).toBeTruthy();
    await first.approve();
    await first.until('completed');
    const { ports } = (await byName(notes)).status;
    expect(ports).toContainEqual({ address: '0.0.0.0', port: 9100, target: '3000/tcp' });
    // The other application has 5432.
    expect(ports.find(({ address }) => address === '127.0.0.1').port).not.toBe(5432);
    expect(await shop.visit()).toBe('v1');

    const written = ['/storage/orders.db', '/uploads/photo', '/cache/page'];
    const contents = (paths) => Promise.all(paths.map((path) => notes.visit(`/read?path=${path}`)));
    for (const path of written) await notes.visit(`/write?path=${path}`, { method: 'POST', body: 'mine' });
    const visitors = await startVisitors((await notes.item()).address);
    notes.repository.git('rm', '-q', 'my storage/old.txt');
    await notes.must('/deploy', { version: 'v2', 'my storage/orders.db': 'new seed', 'my storage/theme.css': 'blue' });
    expect(await contents([...written, '/storage/theme.css', '/storage/old.txt'])).toEqual([
      'mine',
      'mine',
      'mine',
      'blue',
      expect.stringContaining('ENOENT'),
    ]);

    notes.repository.commit({ version: 'sick', 'my storage/theme.css': 'green' });
    const stopped = await notes.send('/deploy');
    await stopped.printed('==> Check its health');
    await notes.stop();
    expect(await contents([...written, '/storage/theme.css'])).toEqual(['mine', 'mine', 'mine', 'blue']);
    expect(await visitors.stop()).toEqual({ failures: [], versions: ['v1', 'v2'] });
  });

  test('behind a front end, a back end that is slow to start or crashes costs no request', async () => {
    const front = `const http = require('node:http');
http.createServer((request, response) => {
  if (request.url === '/up') return response.end();
  const { method, url } = request;
  const passed = http.request('http://api:3000' + url, { method, agent: false }, (answer) => answer.pipe(response));
  request.pipe(passed.on('error', () => response.writeHead(502).end()));
}).listen(80);
process.on('SIGTERM', () => process.exit());`;
    const files = {
      'front.cjs': front,
      'compose.yaml': `services:
  front: { image: "localhost:5000/front", command: node /front.cjs, ports: ["80:80"], configs: [front.cjs], depends_on: [api] }
  api: { build: ., command: sh -c "sleep 2; exec node server.cjs", restart: always }
configs: { front.cjs: { file: ./front.cjs } }`,
    };
    await world.server.run('docker tag local/node:1 localhost:5000/front');
    const site = await addShop(world, files);
    await site.saveRecipe({ healthPath: '/up' });
    await site.must('/deploy');
    const visitors = await startVisitors((await site.item()).address);
    await site.must('/deploy', { version: 'v2' });
    site.repository.commit({ version: 'crashes' });
    expect((await site.ask('/deploy')).failure).toContain('The cache is not configured');
    expect(await visitors.stop()).toEqual({ failures: [], versions: ['v1', 'v2'] });
  });

  test('Node-RED keeps its flows across a release, and its editor’s WebSocket works through the link', async () => {
    const red = await addShop(world, { Dockerfile: 'FROM local/node-red:1\nCOPY version /version\n' });
    await red.must('/deploy');
    expect(await red.visit()).toContain('<title>Node-RED</title>');
    const flows = [
      { id: 'tab', type: 'tab' },
      { id: 'in', z: 'tab', type: 'http in', url: '/hello', method: 'get', wires: [['say']] },
      { id: 'say', z: 'tab', type: 'template', field: 'payload', template: 'Hello from a flow', wires: [['out']] },
      { id: 'out', z: 'tab', type: 'http response', wires: [] },
    ];
    await red.visit('/flows', {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(flows),
    });
    const socket = new WebSocket(`${(await red.item()).address.replace('http', 'ws')}/comms`);
    await once(socket, 'open');
    socket.close();

    await red.must('/deploy', { version: 'v2' });
    expect(await red.compose('exec -T web cat /version')).toBe('v2');
    await expect.poll(() => red.visit('/hello')).toBe('Hello from a flow');
  });

  chapter('a Compose file that Compose refuses is reported in its words, and changes nothing', async () => {
    const { shop } = world;
    shop.repository.commit({ 'docker-compose.yml': compose.replace('restart: always', 'autostart: always') });
    const { failure } = await shop.ask('/deploy');
    expect(failure).toMatch(/“Read the Compose file”. It took no traffic[\s\S]*services\.worker.*autostart/);
    expect(failure).not.toMatch(/hallvi-proxy|_default/);
  });
});

describeWith(['docker'], 'On this computer', () => {
  test('the link is a loopback port of the proxy, and a second application gets its own', async () => {
    const server = await startDockerServer({ images: ['local/node:1'] });
    // The engine mounts folders of this home, so it must be one that the engine sees.
    const home = join(server.folder, 'laptop');
    mkdirSync(home);
    const hallvi = await startHallvi({ home, env: server.dockerEnv });
    const addresses = [];
    for (const version of ['first', 'second']) {
      const shop = await addShop({ hallvi, server }, { version }, { host: { kind: 'local' } });
      await shop.must('/deploy');
      addresses.push((await shop.item()).address);
    }
    // The engine's loopback is in its own namespace, so the visits come from there.
    expect(await server.run(addresses.map((address) => `busybox wget -qO- ${address}; echo`).join('\n'))).toBe(
      'first\nsecond',
    );
    expect(await server.run('docker port hallvi-proxy')).toMatch(/^(\d+\/tcp -> 127\.0\.0\.1:\d+\n?){2}$/);
  });
});
