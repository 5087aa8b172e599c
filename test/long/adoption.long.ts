import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { adoptionWorld, notes } from '../support/adoption.ts';
import { bucketKey, bucketUrl, makeBucket, startBackupServer } from '../support/backups.ts';
import { checkScreen, startBrowser } from '../support/browser.ts';
import { startByHand, visitPort } from '../support/compose-by-hand.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { ok } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { addShop, shopFiles } from '../support/releases.ts';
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
    healthcheck: { test: "PGPASSWORD=${password} psql -h 127.0.0.1 -U postgres -c 'SELECT 1'", interval: 1s, retries: 60 }
volumes: { pages: }
`,
  '.env': 'PORT=8081\nTITLE=Old title\n',
  'web.env': "API_TOKEN='t0ken$with a dollar'\n",
  motd: 'Be kind',
  'uploads/cat.txt': 'meow',
};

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
  const { world, withoutRepository, recipeOf } = adoptionWorld();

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

  test('is backed up, and restored on a new server', async () => {
    const bucket = makeBucket();
    const [first, next] = [await startBackupServer(['local/busybox:1']), await startBackupServer(['local/busybox:1'])];
    await Promise.all([bucket.serveOn(first), bucket.serveOn(next)]);
    const compose = notes(8089)['compose.yaml'].replace('"data:/data"', '"data:/data", "./html:/html:ro"');
    const project = await startByHand(first, 'moving', {
      'compose.yaml': `${compose}networks: { default: { name: moving } }`,
      'html/index.html': 'hello',
    });
    await project.run("docker compose exec web sh -c 'echo kept >/data/note'");
    const app = await withoutRepository({ host: first.host });
    expect((await app.must('/adopt moving')).answer).toContain(`read-only: ${project.folder}/html`);
    await ok(world.hallvi.owner('PUT', `${app.path}/backups/bucket-key`, { destination: bucketUrl, ...bucketKey }));
    await app.must(`/backup plan ${bucketUrl} bootInDrills=false`);

    await first.destroy();
    await app.change({ host: next.host });
    expect((await app.ask('/restore latest')).failure).toContain(`${project.folder}/html`);
    await next.run(`mkdir -p ${project.folder}/html`, { asRoot: true });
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
