import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bucketKey, bucketUrl, makeBucket, startBackupServer } from '../support/backups.ts';
import { checkScreen, startBrowser } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { countRunning, startByHand, visitPort } from '../support/compose-by-hand.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { startDnsServer } from '../support/providers/dns-server.ts';
import { startPebble } from '../support/providers/pebble.ts';
import { startRentableServer } from '../support/providers/rented-server.ts';
import { publicVisitor } from '../support/public-visits.ts';
import { addShop, shopFiles } from '../support/releases.ts';
import { until } from '../support/scratch.ts';
import { story } from '../support/story.ts';

const password = 'Xk29-fmq7Lw0pZ';

/** Its database is in an unnamed volume, its password is in the file, and PORT is not the one that it listens on. */
const wiki = {
  ...shopFiles,
  'docker-compose.yml': `services:
  web:
    build: .
    restart: always
    ports: ["\${PORT}:3000"]
    environment: { TITLE: "\${TITLE}", GREETING: "Hello, \${FROM_SHELL}!" }
    env_file: web.env
    volumes: ["pages:/pages", "./uploads:/uploads", "./motd:/motd:ro"]
    depends_on: [db]
  db:
    image: local/postgres:1
    restart: unless-stopped
    stop_signal: SIGINT
    environment:
      POSTGRES_PASSWORD: ${password} # Chosen in 2021.
    healthcheck: { test: "PGPASSWORD=${password} psql -h 127.0.0.1 -U postgres -c 'SELECT 1'", interval: 1s }
volumes: { pages: }
`,
  '.env': 'PORT=8081\nTITLE=Old title\n',
  'web.env': "API_TOKEN='t0ken$with a dollar'\n",
  motd: 'Be kind',
  'uploads/cat.txt': 'meow',
};

/** It serves its volume. A container that finds "slow" there, and is not the project's first, never listens. */
const notes = (port) => ({
  'compose.yaml': `services:
  web:
    image: local/busybox:1
    command: sh -c 'cd /data; [ -e first ] || hostname >first; if [ $$(cat first) != $$(hostname) ]; then [ ! -e broken ] || exit 3; while [ -e slow ]; do sleep 0.2; done; fi; exec httpd -f -p 80'
    stop_signal: SIGKILL
    restart: always
    ports: ["127.0.0.1:${port}:80"]
    volumes: ["data:/data"]
volumes: { data: }
`,
});

const forum = {
  'deploy/main.yml': `name: forum
include: [store/store.yml]
services:
  web:
    extends: { file: base.yml, service: base }
    command: httpd -f -p 80 -h /shared
    ports: ["8090:80"]
    env_file: web.env
    secrets: [key]
    configs: [settings]
    volumes_from: ["store:ro"]
  sweeper:
    extends: { file: base.yml, service: base }
    profiles: [jobs]
    env_file: [{ path: ../../elsewhere/far.env, required: false }]
  debugger: { image: none, profiles: [debug] }
secrets: { key: { file: ../key.txt } }
configs: { settings: { file: ./settings } }
`,
  'deploy/base.yml': `services: { base: { image: "local/busybox:\${TAG}", command: sleep 999, stop_signal: SIGKILL } }\n`,
  'deploy/extra.yml': `services:\r\n  web:\r\n    environment:\r\n      - "COST=$$5 for \${NAME:-all}"\r\n      - es.node=one\r\n`,
  'deploy/store/store.yml': `services:
  store:
    image: local/busybox:1
    container_name: the-store
    command: sh -c '[ -e /shared/once ] || echo stored >/shared/from-store; touch /shared/once; exec httpd -f -p 90 -h /shared'
    stop_signal: SIGKILL
    env_file: store.env
    volumes: [/shared]
`,
  'deploy/store/store.env': 'KEY=for-store\n',
  'deploy/web.env': 'KEY=for-web\nLINES="one\\ntwo"\n',
  'deploy/settings': 'blue\n',
  'key.txt': 'the-key\n',
  'prod.env': 'TAG=1\nNAME=members\n',
};

describeWith(['docker', 'postgres', 'pebble', 'browser'], 'Adopting a Compose project', () => {
  const world = shared(async () => {
    const server = await startDockerServer({ images: ['local/busybox:1', 'local/node:1', 'local/postgres:1'] });
    return { server, hallvi: await startHallvi(), most: countRunning(server) };
  });
  const withoutRepository = (fields, hallvi = world.hallvi) =>
    addShop({ ...world, hallvi }, {}, { repositoryUrl: undefined, ...fields });
  const recipeOf = async (app) => (await app.deployments()).recipe;

  async function startNotes(name, port, { mark = 'note', hallvi = world.hallvi } = {}) {
    const project = await startByHand(world.server, name, notes(port));
    await project.run(`docker compose exec web sh -c 'echo kept >/data/note; touch /data/${mark}'`);
    const app = await withoutRepository({ name: `New ${name}` }, hallvi);
    return { project, app, before: await project.containers(), note: () => visitPort(world.server, port, '/note') };
  }

  describe('with no repository', () => {
    const chapter = story(600_000);
    const psql = (sql) => `exec -T -e PGPASSWORD=${password} db psql -U postgres -Atc "${sql}"`;
    let project;
    let app;

    chapter('is offered on the Deployments screen, and its approval says what was found', async () => {
      project = await startByHand(world.server, 'wiki', wiki, { up: 'FROM_SHELL=reader docker compose up -d --wait' });
      await project.run(`docker compose ${psql("CREATE TABLE pages AS SELECT 'Home'")}`);
      await project.run("docker compose exec web sh -c 'echo draft >/pages/one'");
      app = await withoutRepository({ name: 'Team wiki', permissionMode: 'pi-decides' });
      const listed = await app.must('/adopt');
      expect(listed.answer).toContain(`wiki: db, web; 2 of 2 containers running; in ${project.folder}`);
      expect((await app.ask('/adopt wki')).failure).toMatch(/no Compose project "wki". It has: .*wiki/);

      const before = await project.containers();
      const page = await (await startBrowser()).openAsOwner(world.hallvi, `${app.path}/deployments`);
      await page.getByRole('button', { name: 'Adopt a running stack' }).waitFor();
      await checkScreen(page, 'adopt-offer');
      await page.getByRole('button', { name: 'Adopt a running stack' }).click();
      await page.getByRole('radio', { name: /^wiki/ }).check();
      await checkScreen(page, 'adopt-choose');
      await page.getByRole('button', { name: 'Adopt', exact: true }).click();
      const approval = page.getByRole('region', { name: 'Approval' });
      await approval.getByText('Adopt wiki as release 1').waitFor();
      await checkScreen(page, 'adopt-approval');
      const shown = await approval.textContent();
      for (const text of ['wiki_pages', `${project.folder}/uploads`, 'Publishes to the network: 8081', 'API_TOKEN'])
        expect(shown).toContain(text);
      for (const secret of [password, 't0ken']) expect(shown).not.toContain(secret);
      expect([await project.containers(), await recipeOf(app)]).toEqual([before, {}]);
      expect(page.problems).toEqual([]);
      await app.stop();
      await app.change({ permissionMode: 'bypass' });
    });

    chapter('keeps its data, its port and its exact environment, and never runs a service twice', async () => {
      const environment = async () => ({ ...JSON.parse(await visitPort(world.server, 8081, '/env')), HOSTNAME: '' });
      const before = await environment();
      const { answer, result } = await app.must('/adopt wiki');
      expect(answer).toMatch(/^Adopted wiki as release 1.*safety copy.*keep that folder/s);
      expect(await (await fetch(result.address)).text()).toBe('v1');
      expect(await environment()).toEqual(before);
      expect(before).toMatchObject({ GREETING: 'Hello, reader!', API_TOKEN: 't0ken$with a dollar' });
      expect(await app.compose(psql('TABLE pages'))).toBe('Home');
      const files = ['/pages/one', '/uploads/cat.txt', '/motd'].map((path) => app.visit(`/read?path=${path}`));
      expect(await Promise.all(files)).toEqual(['draft\n', 'meow', 'Be kind']);
      await app.visit('/write?path=/uploads/dog.txt', { method: 'POST', body: 'woof' });
      expect(readFileSync(join(project.folder, 'uploads/dog.txt'), 'utf8')).toBe('woof');
      expect([await project.containers(), world.most('db', 'wiki', 'team'), world.most('web', 'wiki', 'team')]).toEqual(
        ['', 1, 1],
      );
      expect(JSON.stringify(await recipeOf(app))).not.toContain(password);
    });

    chapter('cannot be adopted twice, or be started again from its old folder', async () => {
      expect((await app.ask('/adopt wiki')).failure).toContain('already runs release 1');
      const other = await withoutRepository();
      expect((await other.ask('/adopt wiki')).failure).toContain('no Compose project "wiki"');
      const [{ name }] = (await other.must('/adopt')).result.projects.filter((it) => it.application === 'Team wiki');
      expect((await other.ask(`/adopt ${name}`)).failure).toContain('is already the application Team wiki');
      await expect(project.run('docker compose up -d')).rejects.toThrow('wiki_default');
      expect(world.most('db', 'wiki', 'team')).toBe(1);
    });

    chapter('is then released like any other, with its imported variables', async () => {
      await app.putVariable('TITLE', 'New title');
      await app.must('/deploy');
      expect(JSON.parse(await visitPort(world.server, 8081, '/env')).TITLE).toBe('New title');
      expect(await app.compose(psql('TABLE pages'))).toBe('Home');
    });

    chapter('can change the password that was in its Compose file', async () => {
      await app.putSecret('POSTGRES_PASSWORD', 'an0ther-Passw0rd');
      await app.must('/rotate POSTGRES_PASSWORD');
      await app.putSecret('POSTGRES_PASSWORD', password);
      await app.must('/rotate POSTGRES_PASSWORD');
    });

    chapter('has a safety copy that puts its data back, once nothing runs on it', async () => {
      const restore = `${app.folder}/safety-copies/release-1/restore --yes`;
      await app.compose(psql('DROP TABLE pages'));
      await expect(world.server.run(restore)).rejects.toThrow('Stop the containers that use');
      await app.compose('stop');
      await project.run('docker run -d --name sync -v "$PWD:/all" local/busybox:1 sleep 999');
      await expect(world.server.run(restore)).rejects.toThrow(/uploads first: sync/);
      await project.run('docker rm -f sync');
      await world.server.run(restore);
      await app.must('/restart');
      expect(await app.compose(psql('TABLE pages'))).toBe('Home');
      expect(await app.compose('exec web ls /uploads')).toBe('cat.txt');
    });
  });

  test('with a repository runs the commit that ran, and later commits find its data and bring their files', async () => {
    const compose = `services:
  web:
    build: .
    ports: ["8082:3000"]
    env_file: .env
    volumes: ["orders:/orders", "./data:/data", "./app.conf:/app.conf"]
volumes: { orders: { name: orders } }
`;
    const app = await addShop(
      world,
      { 'compose.yaml': compose, 'app.conf': 'red', 'data/.gitkeep': '' },
      { name: 'Till' },
    );
    const onServer = {
      '.env': 'DOMAIN=shop.example.com\nSITE=https://$DOMAIN\nSESSION_SECRET=s3ss10n-k3y-0001\n',
      'compose.override.yaml': 'services: { web: { environment: { ONLY_HERE: "yes" } } }\n',
      'data/shop.sqlite': 'rows',
    };
    const project = await startByHand(world.server, 'shop', onServer, { clone: app.repository.folder });
    await project.run("docker compose exec web sh -c 'echo one >/orders/1'");
    app.repository.commit({ version: 'v2', 'app.conf': 'blue' });

    await app.must('/adopt shop');
    const state = () =>
      Promise.all(
        ['/', '/read?path=/app.conf', '/read?path=/orders/1', '/read?path=/data/shop.sqlite'].map((path) =>
          app.visit(path),
        ),
      );
    expect(await state()).toEqual(['v1', 'red', 'one\n', 'rows']);
    const { variables } = await ok(world.hallvi.owner('GET', `${app.path}/variables`));
    expect(variables.map(({ name, value }) => `${name}=${value}`)).toEqual([
      'DOMAIN=shop.example.com',
      'SITE=https://shop.example.com',
    ]);

    await app.putVariable('ADDED', 'later');
    await app.must('/deploy');
    expect(await state()).toEqual(['v2', 'blue', 'one\n', 'rows']);
    expect(JSON.parse(await app.visit('/env'))).toMatchObject({
      ADDED: 'later',
      ONLY_HERE: 'yes',
      SESSION_SECRET: 's3ss10n-k3y-0001',
    });
    expect(world.most('web', 'shop', 'till')).toBe(1);
  });

  test('leaves off what does not run, and keeps each service’s containers apart and as many', async () => {
    const service = (fields) => `{ image: local/busybox:1, stop_signal: SIGKILL, ${fields} }`;
    const writing = (text, more) =>
      service(`command: "sh -c 'echo ${text} >/data/note'", volumes: ["data:/data"], ${more}`);
    const compose = `services:
  web: ${service('command: httpd -f -p 80 -h /data, ports: ["127.0.0.1:8093:80"], volumes: ["data:/data"]')}
  worker: ${service('command: sleep 999, profiles: [tools]')}
  node: ${service('command: sleep 999, deploy: { replicas: 2 }, volumes: [/store]')}
  restore: ${writing('old-dump', 'profiles: [tools]')}
  wipe: ${writing('wiped', 'profiles: [tools]')}
  oldweb: ${writing('old-web', 'restart: "no"')}
volumes: { data: }
`;
    const up = 'docker compose up -d --scale worker=2 web worker node restore oldweb';
    const project = await startByHand(world.server, 'idle', { 'compose.yaml': compose }, { up });
    await project.run('docker wait idle-restore-1 idle-oldweb-1');
    await project.run("echo 'services: { once: { image: local/busybox:1, command: ls } }' | docker compose -f - up");
    await project.run("docker compose exec web sh -c 'echo live >/data/note'");
    const app = await withoutRepository({ name: 'New idle' });
    expect((await app.ask('/adopt idle')).failure).toContain('each have their own volume or folder at /store');

    await project.run('docker rm -f idle-node-2');
    expect((await app.must('/adopt idle')).answer).toContain(`in ${project.folder} no longer works`);
    await project.run('docker compose down; docker network prune -f');
    for (const command of ['run --rm --no-deps wipe', 'up -d'])
      await expect(project.run(`docker compose ${command}`)).rejects.toThrow('idle_default');
    const { answer } = await app.must('/deploy --dry-run');
    expect([answer.includes('wipe stays off'), answer.includes('Opens port')]).toEqual([true, false]);
    await app.must('/deploy');
    const services = (await app.compose("ps -a --format '{{.Service}}'")).split('\n').sort();
    expect([services, await app.visit('/note')]).toEqual([['node', 'web', 'worker', 'worker'], 'live\n']);
  });

  test('is where adding a stack that already runs leads', async () => {
    await startByHand(world.server, 'found', notes(8080));
    const page = await (await startBrowser()).openAsOwner(world.hallvi, '/applications/new');
    const { address, user, port, identityFile } = world.server.host;
    await page.getByLabel('A stack that already runs').check();
    const typed = { Name: 'Found', Address: address, User: user, Port: `${port}`, 'Key file': identityFile };
    for (const [label, text] of Object.entries(typed)) await page.getByLabel(label, { exact: true }).fill(text);
    await checkScreen(page, 'adopt-add');
    for (const name of ['Connect', 'Trust this key and check it first', 'Add application'])
      await page.getByRole('button', { name, exact: true }).click();
    await page
      .getByRole('dialog')
      .getByRole('radio', { name: /^found/ })
      .check();
    expect(page.problems).toEqual([]);
  });

  test('that fails puts the very same containers back, and can be tried again', async () => {
    const { project, app, before, note } = await startNotes('failing', 8083, { mark: 'broken' });
    const { failure } = await app.ask('/adopt failing');
    expect(failure).toMatch(
      /^The adoption of failing failed at the step “Check its health”.*1 of its 1 container running.*code 3/s,
    );
    expect([await project.containers(), await note()]).toEqual([before, 'kept']);
    expect((await app.ask('/deploy')).status).toBe('failed');
    expect(await project.containers()).toBe(before);

    await project.run('docker compose exec web rm /data/broken');
    await app.must('/adopt failing');
    expect([await note(), await app.visit('/note')]).toEqual(['kept', 'kept\n']);
    expect(world.most('web', 'failing', 'new-failing')).toBe(1);
  });

  test('stops nothing while another container writes to its volume, or data is in no volume', async () => {
    const { project, app, before, note } = await startNotes('risky', 8084);
    await project.run('docker run -d --name sync -v risky_data:/data local/busybox:1 sleep 999');
    await project.run("docker compose exec web sh -c 'echo rows >/app.sqlite'");
    const { failure } = await app.ask('/adopt risky');
    expect(failure).toMatch(/a database file at \/app.sqlite.*the container sync.*\/adopt risky --accept-data-loss/s);
    expect([await project.containers(), (await app.deployments()).dataAtRisk]).toEqual([before, []]);

    expect((await app.ask('/adopt other')).failure).toContain('imported from risky, and other would get them too');

    await project.run('docker rm -f sync');
    await app.must('/adopt risky --accept-data-loss --no-copy');
    expect([await note(), await world.server.run(`ls ${app.folder}`)]).toEqual([
      'kept',
      expect.not.stringContaining('safety'),
    ]);
  });

  test('stops nothing if the disk has no room for the safety copy', async () => {
    const { project, app, before } = await startNotes('large', 8091);
    await project.run('docker compose exec web truncate -s 4096G /data/sparse');
    expect((await app.ask('/adopt large')).failure).toMatch(/A safety copy needs 46\d{5} MB.*with --no-copy/s);
    expect(await project.containers()).toBe(before);
    await project.run('docker compose down -v');
  });

  test('gives way when something on the server starts the old project again', async () => {
    const { project, app, before } = await startNotes('managed', 8085);
    const unit = project.run('docker wait managed-web-1; sleep 0.5; docker start managed-web-1');
    expect((await app.ask('/adopt managed')).failure).toContain('Something on the server has started managed again');
    await unit;
    expect([await project.containers(), world.most('web', 'managed', 'new-managed')]).toEqual([before, 1]);
  });

  test('stops nothing if the project changed while the approval waited, and Stop puts it back', async () => {
    const { project, app, note } = await startNotes('waiting', 8086);
    await app.change({ permissionMode: 'always-ask' });
    const stale = await app.send('/adopt waiting');
    await stale.until('waiting-for-approval');
    await project.run('docker compose exec web rm /data/first; docker compose up -d --force-recreate');
    await stale.approve();
    expect((await stale.until('failed')).failure).toContain('have changed since Hallvi read them');

    await project.run('docker compose exec web touch /data/slow');
    const before = await project.containers();
    const stopped = await app.send('/adopt waiting');
    await stopped.approve();
    await stopped.printed('Check its health');
    await app.stop();
    await expect.poll(project.containers).toBe(before);
    expect([await note(), world.most('web', 'waiting', 'new-waiting')]).toEqual(['kept', 1]);
  });

  test('ends by itself when the connection is cut and Hallvi is killed, and Continue collects it', async () => {
    const [{ server }, hallvi] = [world, await startHallvi()];
    const { project, app, note } = await startNotes('cut', 8087, { mark: 'slow', hallvi });
    const request = await app.send('/adopt cut');
    await request.printed('Stop cut');
    server.offline = true;
    server.cutConnections();
    await hallvi.process.kill('SIGKILL');
    await server.run('docker run --rm -v cut_data:/data local/busybox:1 rm /data/slow');
    await expect.poll(project.containers).toBe('');
    expect(await note()).toBe('kept');

    server.offline = false;
    await hallvi.start();
    await app.continue();
    expect((await request.until('completed')).answer).toMatch(/^Adopted cut as release 1/);
    expect([await app.visit('/note'), world.most('web', 'cut', 'new-cut')]).toEqual(['kept\n', 1]);
  });

  describe('that a lost Hallvi deployed', () => {
    const compose =
      'services: { web: { build: ., expose: [3000], volumes: ["orders:/orders"] } }\nvolumes: { orders: }\n';
    const migrate = 'echo migrated >>/orders/log';

    async function lose(name) {
      const hallvi = await startHallvi();
      const lost = await addShop({ ...world, hallvi }, {}, { name });
      await lost.saveRecipe({ migrate, healthPath: '/env', files: [{ path: 'compose.yaml', content: compose }] });
      await lost.putSecret('SIGNING', 'it\'s "a" $ecret');
      await lost.putVariable('THEME', 'midnight');
      await lost.must('/deploy');
      await lost.visit('/write?path=/orders/1', { method: 'POST', body: 'one' });
      const recipe = await recipeOf(lost);
      await hallvi.process.kill('SIGKILL');
      return { lost, recipe, stack: `${name}-${lost.id.slice(0, 6)}` };
    }

    test('gets its recipe, values and commit back, and keeps its name and volumes', async () => {
      const { lost, recipe, stack } = await lose('lost');
      lost.repository.commit({ version: 'v2' });
      expect((await (await withoutRepository()).ask(`/adopt ${stack}`)).failure).toContain(
        'deployed from a repository',
      );
      const app = await addShop(world, {}, { repositoryUrl: lost.repository.folder });
      expect((await app.must('/adopt')).answer).toContain(
        `${stack}: web; 1 of 1 container running; deployed by a Hallvi`,
      );

      expect((await app.must(`/adopt ${stack}`)).result.release).toBe(2);
      expect([await app.visit(), await app.visit('/read?path=/orders/1')]).toEqual(['v1', 'one']);
      expect(JSON.parse(await app.visit('/env'))).toMatchObject({ SIGNING: 'it\'s "a" $ecret', THEME: 'midnight' });
      expect(await recipeOf(app)).toMatchObject(recipe);
      expect(await ok(world.hallvi.owner('GET', `${app.path}/variables/THEME`))).toEqual({ value: 'midnight' });
      expect(await world.server.run(`tar -xOf ${lost.folder}/safety-copies/release-2/1.tar place/1`)).toBe('one');
      await app.must('/deploy');
      expect([await app.visit(), await app.visit('/read?path=/orders/1')]).toEqual(['v2', 'one']);
    });

    test('before releases left a note is run from its plan file, and runs on if that fails', async () => {
      const { lost, stack } = await lose('older');
      await world.server.run(`rm ${lost.folder}/starts/*/release.json`);
      const app = await addShop(world, {}, { repositoryUrl: lost.repository.folder });
      lost.repository.commit({ version: 'crashes' });
      expect((await app.ask(`/adopt ${stack}`)).failure).toMatch(/failed at the step.*1 of its 1 container running/s);
      expect(await lost.compose('exec web wget -qO- 127.0.0.1:3000')).toBe('v1');

      lost.repository.commit({ version: 'v3' });
      await app.must(`/adopt ${stack}`);
      expect([await app.visit(), await app.visit('/read?path=/orders/1')]).toEqual(['v3', 'one']);
      expect(await recipeOf(app)).toMatchObject({
        healthPath: '/env',
        files: [{ path: 'compose.yaml', content: compose }],
      });
    });
  });

  test('is undone after a power cut, with no further request', async () => {
    const { project, app, before, note } = await startNotes('power', 8088, { mark: 'slow' });
    const request = await app.send('/adopt power');
    await request.printed('Check its health');
    await world.server.reboot();
    await until(
      async () => (await project.containers()) === before,
      () => 'the old containers',
      240_000,
    );
    expect(await note()).toBe('kept');
    expect(await world.server.run('docker ps -aq --filter name=new-power')).toBe('');
  });

  test('that was public keeps its paths, redirect, password and snippet in the application that adopts it', async () => {
    const server = await startRentableServer({ images: ['local/node:1'] });
    const names = ['shop.test', 'www.shop.test', 'more.test'];
    const { resolver } = await startDnsServer(() => names.map((name) => `${name} A ${server.address}`));
    const settings = { ...(await startPebble(server)), resolvers: [resolver] };
    const [first, second] = [await startHallvi(), await startHallvi()];
    for (const hallvi of [first, second]) await ok(hallvi.owner('PUT', '/domains/settings', settings));
    const host = await server.owned();
    const lost = await addShop({ server, hallvi: first }, {}, { name: 'Public', host });
    await lost.putSecret('DOOR', 'open-sesame-1');
    const requests = [
      '/deploy',
      '/domain add shop.test/shop --strip',
      '/domain add www.shop.test --redirect shop.test/shop',
      '/snippet header X-Kept yes',
      '/password ann DOOR',
    ];
    for (const request of requests) await lost.must(request);
    await first.process.kill('SIGKILL');

    const app = await addShop({ server, hallvi: second }, {}, { host, repositoryUrl: lost.repository.folder });
    expect((await app.must(`/adopt public-${lost.id.slice(0, 6)}`)).result.address).toBe('https://shop.test/shop');
    await app.must('/domain add more.test');
    const { fetchPage } = publicVisitor({ server, settings });
    expect((await fetchPage('more.test')).status).toBe(401);
    expect(await fetchPage('shop.test/shop', { auth: 'ann:open-sesame-1' })).toMatchObject({
      body: 'v1',
      headers: { 'x-kept': 'yes' },
    });
    expect((await fetchPage('www.shop.test')).headers.location).toBe('https://shop.test/shop');
  });

  test('whose application was removed comes back with its backups', async () => {
    const server = await startBackupServer(['local/busybox:1']);
    const project = await startByHand(server, 'removed', notes(8092));
    await project.run("docker compose exec web sh -c 'echo kept >/data/note'");
    const removed = await withoutRepository({ name: 'Removed', host: server.host });
    const plan = `/backup plan ${server.home}/copies bootInDrills=false`;
    for (const request of ['/adopt removed', plan]) await removed.must(request);
    const [{ id }] = (await ok(world.hallvi.owner('GET', `${removed.path}/backups`))).seen.copies;
    await server.run(`${removed.folder}/compose exec web sh -c 'echo changed >/data/note'`);
    await ok(world.hallvi.owner('DELETE', removed.path));

    const app = await withoutRepository({ host: server.host });
    expect((await app.must(`/adopt removed-${removed.id.slice(0, 6)}`)).answer).toContain('still takes its backups');
    for (const request of [plan, `/restore ${id}`]) await app.must(request);
    expect(await visitPort(server, 8092, '/note')).toBe('kept');
  });

  test('is backed up, and restored on a new server', async () => {
    const bucket = makeBucket();
    const [first, next] = [await startBackupServer(['local/busybox:1']), await startBackupServer(['local/busybox:1'])];
    await Promise.all([bucket.serveOn(first), bucket.serveOn(next)]);
    const project = await startByHand(first, 'moving', notes(8089));
    await project.run("docker compose exec web sh -c 'echo kept >/data/note'");
    const app = await withoutRepository({ host: first.host });
    await app.must('/adopt moving');
    await ok(world.hallvi.owner('PUT', `${app.path}/backups/bucket-key`, { destination: bucketUrl, ...bucketKey }));
    await app.must(`/backup plan ${bucketUrl} bootInDrills=false`);

    await first.destroy();
    await app.change({ host: next.host });
    await app.must('/restore latest');
    expect(await app.visit('/note')).toBe('kept\n');
  });

  test.each(['26', '20.10'])('that uses much of Compose runs as it did, on Docker %s', async (engine) => {
    const server = await startDockerServer({ engine });
    const up = 'docker compose -f deploy/main.yml -f deploy/extra.yml --env-file prod.env --profile jobs up -d';
    const project = await startByHand(server, 'forum', forum, {
      up: `${up}; mkdir ../elsewhere; echo KEY=far >../elsewhere/far.env; ${up}`,
    });
    await project.run('docker run -d --name outside --network forum_default local/busybox:1 sleep 999');
    const look = `cat /run/secrets/key /settings /shared/from-store 2>&1; env | grep -v '^HOSTNAME=' | sort`;
    const inspect = (compose) =>
      Promise.all(['web', 'store', 'sweeper'].map((name) => compose(`exec -T ${name} sh -c "${look}"`)));
    const before = await inspect((args) => project.run(`docker compose -p forum ${args}`));
    const app = await withoutRepository({ host: server.host });

    await app.must('/adopt forum');
    expect(await inspect((args) => server.run(`${app.folder}/compose ${args}`))).toEqual(before);
    expect(before.join()).toMatch(/the-key.*blue.*stored.*KEY=for-web.*KEY=for-store.*KEY=far/s);
    expect(
      await server.run('docker exec outside wget -qO- http://forum-web-1/from-store http://store:90/from-store'),
    ).toBe('stored\nstored');
    await app.must('/restart');
  });
});
