import { expect, test } from 'vitest';
import { resolveRecipe } from '../../controller/runtime/compose/recipe/resolve.ts';
import { shared } from '../support/clean-up.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { addShop, dockerfile, shopFiles } from '../support/releases.ts';
import { makeRepository } from '../support/repository.ts';
import { until } from '../support/scratch.ts';
import { story } from '../support/story.ts';

const stack = `services:
  web:
    build: .
    image: shop
    ports: ["80:3000"]
    env_file: app.env
    secrets: [db-password]
    volumes: ["orders:/orders", /app/node_modules, "/it's $$5", "./bin:/tools:ro", "./app.conf:/app.conf", "./content:/content"]
  worker: { image: shop, env_file: app.env, volumes: [/app/node_modules] }
  cache: { image: "local/node:1", command: httpd -f -p 6379 -h /tmp, stop_signal: SIGKILL, ports: ["6379:6379"] }
volumes:
  orders: { name: shop_orders, driver: local, driver_opts: { type: none, o: bind, device: ./orders } }
networks:
  default: { name: shop_network }
secrets:
  db-password: { file: ./secrets/password.txt }
`;

const withDatabase = (name) => `services:
  web: { build: ., image: shop, ports: ["80:3000"], depends_on: [${name}, api] }
  api: { image: shop, command: sh -c "sleep $$(cat delay); exec node server.cjs" }
  ${name}:
    image: local/postgres:1
    restart: always
    environment: { POSTGRES_PASSWORD: secret }
    volumes: ["data:/var/lib/postgresql/data"]
volumes: { data: }
`;

/** The last tests reboot the server under the applications of the others. */
describeWith(['docker', 'postgres'], 'Releases that could lose data, or stay down', () => {
  const world = shared(async () => {
    const server = await startDockerServer({ images: ['local/node:1', 'local/postgres:1'] });
    const hallvi = await startHallvi();
    const add = (files) => addShop({ server, hallvi }, files);
    return {
      server,
      hallvi,
      lone: await add({ Dockerfile: `${dockerfile}VOLUME ["/data", "/my files/"]\n` }),
      renamed: await add({ 'compose.yaml': withDatabase('db'), delay: '0' }),
      shop: await add({
        'compose.yaml': stack,
        Dockerfile: `${dockerfile}RUN mkdir node_modules && cp version node_modules/\n`,
        // As Next.js does.
        'server.cjs': shopFiles['server.cjs'].replace('listen(3000)', 'listen(3000, process.env.HOSTNAME)'),
        'app.env': 'KEY=changeme',
        'bin/report': '#!/bin/sh\necho reported',
        'content/theme': 'red',
        'content/posts': 'seed',
      }),
    };
  });
  const read = (application, ...paths) => Promise.all(paths.map((path) => application.visit(`/read?path=${path}`)));
  /** These releases replace several containers, which on a busy machine outlasts the usual wait. */
  async function reach(request, wanted) {
    await expect
      .poll(() => request.read(), { timeout: 150_000, interval: 250 })
      .toSatisfy((it) => wanted?.(it) || it.operation?.endedAt);
    return request.read();
  }
  const printed = (request, text) => reach(request, ({ evidence }) => evidence.at(-1)?.output.includes(text));
  const ask = async (application, message) => reach(await application.send(message));
  async function must(application, message, changes) {
    if (changes) application.repository.commit(changes);
    const { status, failure } = await ask(application, message);
    expect(status, failure).toBe('completed');
  }
  const write = (application, path) => application.visit(`/write?path=${path}`, { method: 'POST', body: 'mine' });
  const service = async (application, name) => (await application.services()).services.find((it) => it.name === name);

  const chapter = story();

  chapter(
    'an image’s VOLUME is the one that is migrated, and outlives releases that lack it',
    async () => {
      const { lone } = world;
      await lone.saveRecipe({ migrate: 'printf done >/data/migrated' });
      await must(lone, '/deploy');
      await write(lone, '/data/orders');
      await write(lone, '/my files/orders');
      const kept = () => read(lone, '/data/migrated', '/data/orders', '/my files/orders');
      expect(await kept()).toEqual(['done', 'mine', 'mine']);

      await lone.saveRecipe({});
      lone.repository.commit({ Dockerfile: `${dockerfile}VOLUME /srv/data\n`, version: 'crashes' });
      expect((await ask(lone, '/deploy')).failure).toContain('web has files at /my files, in the volume');
      expect((await ask(lone, '/deploy --accept-data-loss')).failure).toContain('The cache is not configured');
      expect(await kept()).toEqual(['done', 'mine', 'mine']);

      lone.repository.commit({ Dockerfile: dockerfile, version: 'v3' });
      expect((await ask(lone, '/deploy')).failure).toContain('This release mounts nothing there');
      await must(lone, '/deploy --accept-data-loss');
      await must(lone, '/rollback');
      expect(await kept()).toEqual(['done', 'mine', 'mine']);
    },
    240_000,
  );

  chapter(
    'a renamed database never runs beside its old self, and a back end gets 20 seconds to listen',
    async () => {
      const { server, renamed } = world;
      await must(renamed, '/deploy');
      const since = Date.now() / 1_000;
      await renamed.saveRecipe({ migrate: 'false' });
      renamed.repository.commit({ 'compose.yaml': withDatabase('postgres') });
      expect((await ask(renamed, '/deploy')).failure).toContain('failed at the step “Migrate”');
      await renamed.saveRecipe({});
      await must(renamed, '/deploy', { delay: '20' });
      expect(await renamed.visit('/fetch?path=http://api:3000')).toBe('v1');
      const events = await server.run(
        `docker events --since ${since} --until ${Date.now() / 1_000} --filter image=local/postgres:1 --filter event=start --filter event=die --format '{{.Action}} {{index .Actor.Attributes "com.docker.compose.service"}}'`,
      );
      expect(events.split('\n')).toEqual([
        'die db',
        'start postgres',
        'die postgres',
        'start db',
        'die db',
        'start postgres',
      ]);
    },
    240_000,
  );

  chapter(
    'a stack with an uncommitted secret file, a committed env file and a port that the server uses runs',
    async () => {
      const { server, shop } = world;
      await server.run('mkdir empty; busybox httpd -p 127.0.0.1:6379 -h empty >/dev/null 2>&1 </dev/null');
      await shop.saveRecipe({ service: 'web' });
      const refused = await ask(shop, '/deploy');
      expect(refused.failure).toMatch(/^Nothing ran\..*secrets\/password.txt.*Add a secret named DB_PASSWORD/);

      await shop.putSecret('DB_PASSWORD', 'pa$$ word');
      await shop.putSecret('KEY', 'the-real-one');
      await must(shop, '/deploy');
      expect(await read(shop, '/run/secrets/db-password')).toEqual(['pa$$ word']);
      expect(await shop.compose(`exec -T worker sh -c 'echo $KEY'`)).toBe('the-real-one');
      expect(JSON.parse(await shop.visit('/env')).HOSTNAME).toBe('0.0.0.0');
      const [{ port }] = (await service(shop, 'cache')).ports;
      expect(port).not.toBe(6379);
    },
    240_000,
  );

  chapter(
    'its next release keeps its data and a slow request, and renews built and mounted files',
    async () => {
      const { server, shop } = world;
      const data = ['/orders/1', "/it's $5/1", '/content/posts'];
      for (const path of data) await write(shop, path);
      await shop.compose(`exec -T web sh -c 'chown -R 999:999 /content && chmod 700 /content'`);
      shop.repository.git('update-index', '--chmod=+x', 'bin/report');
      shop.repository.commit({
        version: 'v2',
        'app.conf': 'set',
        'content/theme': 'blue',
        'content/posts': 'new seed',
      });

      // Whenever requests come to be held, one of these has at least seven seconds to go.
      const slow = [];
      const visitors = setInterval(() => slow.push(shop.visit('/?ms=8000')), 1_000);
      await until(() => slow.length > 0);
      try {
        const request = await shop.send('/deploy');
        await printed(request, 'Holding requests');
        clearInterval(visitors);
        expect(await reach(request)).toMatchObject({ status: 'completed', failure: null });
      } finally {
        clearInterval(visitors);
      }
      expect((await Promise.all(slow)).filter((answer) => !/^v[12]$/.test(answer))).toEqual([]);

      expect(await read(shop, ...data)).toEqual(['mine', 'mine', 'mine']);
      expect(await server.run(`cd ${shop.folder}; find shared/orders releases -name 1 -type f`)).toBe(
        'shared/orders/1',
      );
      expect(await read(shop, '/app/node_modules/version', '/app.conf', '/content/theme')).toEqual([
        'v2',
        'set',
        'blue',
      ]);
      expect(await shop.compose('exec -T worker cat node_modules/version')).toBe('v2');
      expect(await shop.compose(`exec -T web sh -c '/tools/report; stat -c %u /content/theme'`)).toBe('reported\n999');
    },
    240_000,
  );

  chapter('another application is refused a volume, a network and a port that are taken', async () => {
    for (const [cause, web, top] of [
      ['volume "shop_orders"', { volumes: ['data:/data'] }, { volumes: { data: { name: 'shop_orders' } } }],
      ['network "shop_network"', {}, { networks: { default: { name: 'shop_network' } } }],
      ['using port 6379', { ports: ['6379:3000'] }, {}],
    ]) {
      const compose = JSON.stringify({ services: { web: { build: '.', ...web } }, ...top });
      const other = await addShop(world, { 'compose.yaml': compose });
      await other.saveRecipe({ publicPorts: [6379] });
      const request = await other.send('/deploy');
      const { failure } = await reach(request);
      expect(failure).toContain('failed at the step “Read the Compose file”');
      expect(failure).toContain(cause);
    }
  });

  chapter(
    'after a power cut in mid-release the old release is put back, with its workers and no dropped service',
    async () => {
      const { server, shop, renamed } = world;
      shop.repository.commit({ version: 'sick' });
      const request = await shop.send('/deploy');
      await printed(request, '==> Check its health');
      const policy = () =>
        server.run(`docker inspect -f '{{.HostConfig.RestartPolicy.Name}}' $(${shop.folder}/compose ps -q web)`);
      expect(await policy()).toBe('no');
      await server.reboot();
      expect((await reach(request)).failure).toMatch(/cut off at the step “Check its health”.* release 2 .* answers/);
      expect([await shop.visit(), ...(await read(shop, '/orders/1'))]).toEqual(['v2', 'mine']);
      const steps = await shop.steps((await shop.deployments()).history[0].id);
      expect(steps.at(-1)).toMatchObject({ name: 'Put things back', status: 'done' });
      expect(await service(shop, 'worker')).toMatchObject({ state: 'running', restartsByItself: true });
      expect(await server.run('docker volume ls -q | grep -o "built-[0-9]*" | sort -u')).toBe('built-1\nbuilt-2');

      expect([await world.lone.visit(), await renamed.visit()]).toEqual(['v1', 'v1']);
      const databases = `docker ps --filter ancestor=local/postgres:1 --format '{{.Label "com.docker.compose.service"}}'`;
      expect(await server.run(databases)).toBe('postgres');
    },
    240_000,
  );

  chapter(
    '/restart builds the images again after they were pruned, and a renamed network takes every service along',
    async () => {
      const { server, shop } = world;
      await shop.compose('down');
      await server.run(`docker rmi -f $(docker images -q "hallvi.local/$(basename ${shop.folder})/*")`);
      await must(shop, '/restart');
      expect([await shop.visit(), ...(await read(shop, '/orders/1'))]).toEqual(['v2', 'mine']);

      await must(shop, '/deploy', { version: 'v3', 'compose.yaml': stack.replace('shop_network', 'shop_network_2') });
      const members = `docker ps --filter network=shop_network_2 --format '{{.Label "com.docker.compose.service"}}' | sort`;
      expect(await server.run(members)).toBe('cache\nweb\nworker');
    },
    300_000,
  );

  chapter(
    'after a power cut that Hallvi slept through, visitors are let in before the owner continues',
    async () => {
      const { server, hallvi, shop } = world;
      shop.repository.commit({ version: 'sick', note: 'again' });
      const request = await shop.send('/deploy');
      await printed(request, '==> Check its health');
      await hallvi.process.kill('SIGKILL');
      await server.reboot();
      await hallvi.restart();
      await expect.poll(() => shop.visit().catch(String), { timeout: 150_000, interval: 500 }).toBe('v3');
      expect((await request.read()).status).toBe('interrupted');
      await shop.continue();
      expect((await reach(request)).failure).toMatch(/cut off at the step “Check its health”.* release \d+ .* answers/);
    },
    300_000,
  );
});

test('secrets go to the application’s own code and to what shares its env file, and to no other service', async () => {
  const services = {
    web: { build: '.', image: 'shop', ports: [3000], env_file: 'app.env' },
    worker: { image: 'shop' },
    api: { build: 'api' },
    db: { image: 'postgres', env_file: ['app.env'] },
    cache: { image: 'redis' },
  };
  const { folder } = makeRepository({ 'compose.yaml': JSON.stringify({ services }), 'app.env': 'KEY=changeme' });
  expect((await resolveRecipe(folder, {}, {})).secretReaders).toEqual(['web', 'worker', 'api', 'db']);
});
