import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { addNotes, backupToolImages, notesCompose } from '../support/backups.ts';
import { checkScreen, startBrowser } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { startByHand, visitPort } from '../support/compose-by-hand.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { approvalOf } from '../support/providers/accounts.ts';
import { startDnsServer } from '../support/providers/dns-server.ts';
import { startPebble } from '../support/providers/pebble.ts';
import { innerAddress, startRentableServer } from '../support/providers/rented-server.ts';
import { publicVisitor } from '../support/public-visits.ts';
import { addRepository, addShop } from '../support/releases.ts';
import { until } from '../support/scratch.ts';
import { story } from '../support/story.ts';
import { startSite, watched } from '../support/watching.ts';

const ofStack = ({ id }) => `--filter name=-${id.slice(0, 6)}-`;
const listed = async (server, command) => (await server.run(`${command} | sort`)).split('\n').filter(Boolean);
const running = (server, application) =>
  listed(server, `docker ps ${ofStack(application)} --format '{{.Label "com.docker.compose.service"}}'`);

async function approvalFor(hallvi, application, message) {
  await application.change({ permissionMode: 'pi-decides' });
  const request = await application.send(message);
  const approval = await approvalOf(hallvi, application, request);
  await request.decline();
  await request.finished();
  await application.change({ permissionMode: 'bypass' });
  return approval;
}

/** The worker would come back at a reboot by its own policy, and the fixtures must run once only. */
const compose = notesCompose.replace(
  '  db:\n',
  `  worker:
    image: local/busybox:1
    command: sh -c 'trap "exit 1" TERM; while sleep 0.1; do :; done'
    restart: always
    depends_on: [db]
  fixtures:
    image: local/busybox:1
    command: sh -c 'printf x >>/uploads/fixtures'
    volumes: ["./uploads:/uploads"]
  db:
    stop_signal: SIGINT
`,
);

async function startNotes() {
  const server = await startDockerServer({
    images: [...backupToolImages, 'local/node:1', 'local/postgres:1', 'local/busybox:1'],
  });
  const [hallvi, hook] = [await startHallvi(), await startSite()];
  await ok(hallvi.owner('PUT', '/webhook', { url: hook.url, format: 'ntfy' }));
  const notes = watched(hallvi, await addNotes({ hallvi, server }, { 'compose.yaml': compose }, { name: 'Notes' }));
  await notes.must('/deploy');
  await notes.visit('/add');
  await notes.sql('CREATE TABLE kept AS SELECT 42 AS answer');
  await notes.must(`/backup plan ${server.home}/backups`);
  return { server, hallvi, hook, notes, link: (await notes.item()).address };
}

const alarmsOf = ({ hook }) =>
  hook.requests.map(({ body }) => body).filter((text) => !/needs you|will tell you/.test(text));

async function expectData({ notes }) {
  expect([(await notes.notes()).length, await notes.sql('SELECT answer FROM kept')]).toEqual([1, '42']);
}

describeWith(['docker', 'browser'], 'stopping', () => {
  const world = shared(startNotes);
  const inspect = (format) =>
    listed(world.server, `docker inspect -f '${format}' $(docker ps -aq ${ofStack(world.notes)})`);
  const containers = () => inspect('{{.Name}} {{.Id}} {{.HostConfig.RestartPolicy.Name}}');
  const visit = () => fetch(world.link, { headers: { connection: 'close' }, signal: AbortSignal.timeout(5_000) });
  const everything = ['db', 'web', 'worker'];
  const chapter = story(400_000);

  chapter('it stops in order, stays down through a reboot with no alarm, and starts as it was', async () => {
    const { server, hallvi, notes } = world;
    const before = await containers();
    expect((await approvalFor(hallvi, notes, '/down')).details[1].value).toMatch(/^No backup is taken while/);
    expect(await running(server, notes)).toEqual(everything);

    const { result, answer } = await notes.must('/down');
    expect([result.state, answer]).toEqual([
      'down',
      expect.stringMatching(/^Stopped since .* Send \/up to start it\.$/),
    ]);
    const stops = await inspect('{{.State.FinishedAt}} {{.Name}} {{.State.ExitCode}}');
    expect(stops.at(-1)).toMatch(/-db-1 0$/);
    expect((await notes.must('/down')).result).toEqual(result);

    await server.run(`echo 1 >~/next; mv -f ~/next ${await server.run(`echo ${notes.folder}`)}/backups/next`);
    await server.reboot();
    await until(async () => (await visit()).status === 503);
    expect(await (await visit()).text()).toContain('This site has been stopped.');
    expect((await notes.check(4)).failure).toContain('Stopped since');
    expect(await running(server, notes)).toEqual([]);
    expect(await notes.condition()).toMatchObject({ tone: 'muted', text: expect.stringMatching(/^Stopped since/) });
    for (const message of [
      '/backup',
      '/backup drill',
      '/exec true',
      '/restore latest',
      '/rotate DB_PASSWORD',
      '/upgrade-database db',
    ])
      expect(await notes.failure(message)).toMatch(/Stopped since .* running\. Send \/up/);
    expect((await notes.must('/status')).result.downtime).toEqual({ kind: 'down', since: result.since });
    expect((await notes.backups()).standing.tone).toBe('unknown');

    await notes.compose('start db');
    expect((await notes.must('/status')).result.condition.text).toMatch(/^Stopped since .*, but db is running$/);
    await notes.check(4);
    expect(await notes.condition()).toMatchObject({ tone: 'warn', text: expect.stringContaining('has started db') });
    const page = await (await startBrowser()).openAsOwner(hallvi, `${notes.path}/services`);
    await page.getByText('Running, though it was stopped').waitFor();
    await checkScreen(page, 'stopped-services');

    await page.getByRole('button', { name: 'Start', exact: true }).click();
    const ended = async () => (await notes.inspect()).executions.find((it) => it.tool === 'up' && it.finishedAt);
    const start = await until(ended, 'the start', 200_000);
    expect(start.status, JSON.stringify(start)).toBe('succeeded');
    expect(await containers()).toEqual(before);
    await expectData(world);
    expect(await server.run(`cat ${notes.folder}/shared/uploads/fixtures`)).toBe('x');
    await until(async () => (await notes.backups()).seen.copies.length === 2, 'the missed backup', 120_000);
    expect((await notes.must('/up')).result).toEqual({ state: 'up', since: null });
    await notes.check();
    expect([(await notes.condition()).tone, (await notes.health()).incidents, alarmsOf(world)]).toEqual([
      'live',
      [],
      [],
    ]);
  });

  chapter(
    'a push does not start it, a failed release leaves it stopped, and a good one says that it runs',
    async () => {
      const { server, hallvi, notes } = world;
      const good = notes.repository.git('show', 'HEAD:server.cjs');
      const boots = () => server.run('docker run --rm -v $(docker volume ls -q | grep _data):/d caddy:2 cat /d/boots');
      const setMode = (mode) =>
        ok(hallvi.owner('PATCH', `${notes.path}/deployment-settings`, { mode, branch: 'main' }));
      await setMode('automatic');
      await notes.must('/down');
      const booted = await boots();
      notes.repository.commit({
        'server.cjs': 'throw new Error("broken")',
        'compose.yaml': compose.replace('sleep 0.1', 'sleep 0.2'),
      });
      await ok(hallvi.owner('POST', `${notes.path}/deployment-settings/look`, {}));
      expect((await notes.inspect()).deployment.blocked).toMatch(/^Stopped since/);
      expect((await notes.deployments()).history).toHaveLength(1);
      await setMode('manual');

      expect((await approvalFor(hallvi, notes, '/restart')).reason).toMatch(/^Stopped since .* This starts it again/);
      await notes.saveRecipe({ healthSeconds: 20 });
      expect(await notes.failure('/deploy')).toMatch(/failed at the step .* Stopped since .*, as before/);
      expect([await running(server, notes), (await visit()).status, await boots()]).toEqual([[], 503, booted]);
      await notes.must('/up');
      await expectData(world);
      expect(await inspect('{{.Config.Cmd}}')).toContainEqual(expect.stringContaining('sleep 0.1'));

      await notes.must('/down');
      await notes.saveRecipe({ migrate: 'true' });
      const { answer } = await notes.must('/deploy', { 'server.cjs': good });
      expect(answer).toContain('It had been stopped, and now runs again.');
      await notes.must('/down');
      await notes.must('/rollback');
      await server.reboot();
      await expect.poll(() => running(server, notes), { timeout: 60_000 }).toEqual(everything);
      await notes.must('/up');
      await expectData(world);
      expect(alarmsOf(world)).toEqual([]);
    },
  );

  chapter('what waited while the owner’s /down went ahead starts nothing, and a rotation is a release', async () => {
    const { server, hallvi, notes } = world;
    for (const [message, settings, cause] of [
      ['/restore latest', { permissionMode: 'pi-decides' }, 'A restore needs the application running'],
      ['/run touch ran', { permissionMode: 'pi-decides' }, 'Runs with no backup before it'],
      ['/rotate DB_PASSWORD', { releasesAsk: true }, 'the application running'],
    ]) {
      await notes.change(settings);
      const waiting = await notes.send(message);
      await waiting.until('waiting-for-approval');
      await notes.change({ permissionMode: 'bypass', releasesAsk: false });
      const requestKey = randomUUID();
      await ok(hallvi.owner('POST', `${notes.chat}/messages`, { message: '/down', requestKey }));
      await notes.request(requestKey).until('completed');
      await waiting.approve();
      expect((await waiting.until('failed')).failure).toMatch(new RegExp(`^Nothing ran.*${cause}`));
      expect(await running(server, notes)).toEqual([]);
      await notes.must('/up');
    }
  });

  chapter('a start that fails says so and shows red, and one that is stopped stops again', async () => {
    const { server, notes } = world;
    const inVolume = (script) =>
      server.run(`docker run --rm -v $(docker volume ls -q | grep _data):/d caddy:2 ${script}`);
    await notes.must('/down');
    await inVolume('touch /d/poison');
    const request = await notes.send('/up');
    await request.printed('Check its health');
    await notes.stop();
    await request.finished();
    await until(async () => (await notes.inspect()).main.status === 'idle', 'Stop', 120_000);
    expect([await running(server, notes), (await notes.condition()).tone]).toEqual([[], 'muted']);

    await server.run(`echo health_seconds=10 >>$(echo ${notes.folder}/starts/*/plan)`);
    expect(await notes.failure('/up')).toMatch(/^Started, but not healthy.*The data is poisoned/s);
    expect((await notes.condition()).tone).toBe('bad');
    await inVolume('rm /d/poison');
    await notes.must('/restart');
    await expectData(world);
  });

  chapter('a stop outlasts Hallvi, the server’s word counts, and a lost server raises no alarm', async () => {
    const { server, hallvi, notes } = world;
    server.offline = true;
    server.cutConnections();
    expect(await notes.failure('/down')).toMatch(/did not run/);
    server.offline = false;
    const request = await notes.send('/down');
    await request.printed('Turn visitors away');
    await hallvi.restart();
    await notes.continue();
    expect((await request.until('completed')).result.state).toBe('down');

    server.offline = true;
    server.cutConnections();
    await notes.check(4);
    expect(await notes.condition()).toMatchObject({
      tone: 'warn',
      text: expect.stringMatching(/^Stopped.*does not answer/),
    });
    expect(await notes.failure('/up')).toMatch(/did not run/);
    expect(await notes.failure('/teardown')).toMatch(/^Nothing ran/);
    expect(alarmsOf(world)).toEqual([]);
    server.offline = false;
    await notes.must('/up');

    await server.run(`cd ${notes.folder}; echo 2025-03-01T14:05:00Z >downtime/maintenance`);
    await notes.check();
    expect((await notes.condition()).text).toMatch(/^In maintenance since 1 Mar 2025, 14:05/);
  });
});

describeWith(['docker', 'browser'], 'tearing down', () => {
  const world = shared(startNotes);
  const chapter = story(600_000);

  chapter('keeps the data for the next deploy, unless it is told to delete it', async () => {
    const { server, hallvi, notes } = world;
    const left = async () => ({
      containers: await listed(server, "docker ps -a --format '{{.Names}} {{.State}}'"),
      images: await listed(server, "docker images --format '{{.Repository}}' 'hallvi.local/notes-*/*'"),
      volumes: await listed(server, 'docker volume ls -q | grep -vx hallvi-proxy'),
    });
    const { result, answer } = await notes.must('/teardown');
    expect(answer).toMatch(/Kept the stopped container \S+-db-1; .*The backups stay in .*\/deploy brings it back/s);
    expect(result.deleted).toEqual([]);
    const kept = await left();
    expect(kept).toMatchObject({ containers: [expect.stringMatching(/-db-1 exited/)], images: [] });
    await notes.must('/teardown');
    await notes.check(4);
    expect(await left()).toEqual(kept);
    expect(await notes.item()).toMatchObject({ address: null, condition: { tone: 'muted' } });
    for (const message of ['/up', '/down', '/restart', '/rollback'])
      expect(await notes.failure(message)).toContain('/deploy');
    const page = await (await startBrowser()).openAsOwner(hallvi, `${notes.path}/deployments`);
    await page.getByRole('button', { name: 'Actions for Notes' }).click();
    await checkScreen(page, 'torn-down');
    await page.getByRole('menuitem', { name: 'Tear down…' }).click();
    await page.getByLabel('Delete its volumes').check();
    await checkScreen(page, 'teardown-dialog');

    notes.repository.commit({ 'compose.yaml': compose.replace('data: {}', 'data: { name: other }') });
    expect(await notes.failure('/deploy')).toMatch(/would put data at risk\. Torn down since/);
    expect((await notes.must('/deploy', { 'compose.yaml': compose })).answer).toContain('no backup plan until');
    await expectData(world);
    expect([(await notes.deployments()).rollsBackTo, alarmsOf(world)]).toEqual([null, []]);

    const { risks } = await approvalFor(hallvi, notes, '/teardown --delete-data');
    expect(risks.filter(({ kind }) => kind === 'destroys-data').map(({ text }) => text)).toEqual([
      expect.stringMatching(/^Deletes the volume [\da-f]{64}/),
      expect.stringMatching(/^Deletes the volume notes-\w+_data/),
      expect.stringMatching(/^Deletes the folder /),
    ]);
    expect((await notes.must('/teardown --delete-data')).result.deleted).toHaveLength(3);
    expect(await left()).toEqual({ containers: [], images: [], volumes: [] });
    expect(await server.run('ls ~/.hallvi/apps; docker network ls -q --filter type=custom')).toBe('');
    await notes.must('/teardown --delete-data');
    await notes.must('/restore latest');
    await expectData(world);
  });

  chapter('finds what is left after its folder was removed by hand', async () => {
    const { server, notes } = world;
    const removeFolder = () => server.run('docker run --rm -v ~/.hallvi:/h caddy:2 sh -c "rm -r /h/apps/*"');
    const volume = expect.stringMatching(/^notes-\w+_data$/);
    await removeFolder();
    expect((await notes.must('/teardown')).result.kept).toContainEqual(volume);
    expect(await running(server, notes)).toEqual([]);
    await removeFolder();
    expect((await notes.must('/teardown --delete-data')).result.deleted).toContainEqual(volume);
    expect(await server.run('docker ps -aq; ls ~/.hallvi/apps')).toBe('');
  });
});

describeWith(['docker', 'pebble', 'browser'], 'beside other applications', () => {
  const site = (text) => ({
    Dockerfile:
      'FROM local/busybox:1\nCOPY version /www/index.html\nEXPOSE 80\nSTOPSIGNAL SIGKILL\nCMD httpd -f -h /www\n',
    version: text,
  });
  const world = shared(async () => {
    const server = await startRentableServer({ images: ['local/busybox:1'] });
    const hallvi = await startHallvi();
    const { resolver } = await startDnsServer(() =>
      ['shop.test', 'blog.test'].map((name) => `${name} A ${server.address}`),
    );
    const settings = { ...(await startPebble(server)), resolvers: [resolver] };
    await ok(hallvi.owner('PUT', '/domains/settings', settings));
    // Root's home does not outlast a reboot of this server.
    await server.run(
      `mkdir -p .ssh; cat >.ssh/authorized_keys <<END\n${await server.run(`cat ${server.folder}/id.pub`, { asRoot: true })}\nEND`,
    );
    const host = { ...(await server.owned()), user: 'deploy' };
    const add = async (name) => {
      const application = watched(hallvi, await addShop({ hallvi, server }, site(name), { name, host }));
      await application.must('/deploy');
      await application.must(`/domain add ${name}.test`);
      return application;
    };
    return {
      server,
      hallvi,
      host,
      shop: await add('shop'),
      blog: await add('blog'),
      ...publicVisitor({ server, settings }),
    };
  });
  const unharmed = { answers: ['blog'], failures: [] };
  const chapter = story(400_000);

  chapter('maintenance turns public visitors away through a release and a reboot, and nobody else', async () => {
    const { server, hallvi, shop, fetchPage, answersDuring, visit } = world;
    const { url: link } = (await shop.deployments()).link;
    const reloads = () => server.run('docker logs hallvi-proxy 2>&1 | grep -c \'"uri":"/load"\'');
    const before = await reloads();
    const during = await answersDuring('blog.test', async () => {
      await shop.must('/maintenance on');
      await shop.must('/maintenance on Back at <b>noon</b> {env.PATH}');
      expect((await shop.must('/deploy', { version: 'new' })).answer).toContain('In maintenance since');
    });
    expect([during, await reloads()]).toEqual([unharmed, before]);
    expect(await fetchPage('shop.test/a', { body: 'posted' })).toMatchObject({
      status: 503,
      headers: { 'retry-after': '300', 'content-type': 'text/html; charset=utf-8' },
      body: expect.stringContaining('Back at &#60;b&#62;noon&#60;/b&#62; {env.PATH}'),
    });
    expect(await (await fetch(link)).text()).toBe('new');
    expect((await shop.check(4)).status).toBe('completed');
    expect(await shop.condition()).toMatchObject({
      tone: 'muted',
      text: expect.stringMatching(/^In maintenance since/),
    });
    expect((await shop.ask('/check-public')).evidence[0].output).toContain('it is in maintenance');

    await shop.must('/down');
    const page = await (await startBrowser()).openAsOwner(hallvi, `${shop.path}/overview`);
    await page
      .getByText(/^Stopped since .* \d\d:\d\d /)
      .nth(1)
      .waitFor();
    await checkScreen(page, 'stopped-in-maintenance');
    expect((await shop.must('/up')).result.state).toBe('maintenance');

    await server.reboot();
    await server.run(
      `ip address add ${innerAddress}/32 dev lo; cp ${server.folder}/host /etc/ssh/ssh_host_ed25519_key; rm -f /etc/ssh/*ecdsa*`,
      { asRoot: true },
    );
    await until(() =>
      visit('blog.test').then(
        (text) => text === 'blog',
        () => false,
      ),
    );
    expect((await fetchPage('shop.test')).status).toBe(503);
    await shop.must('/maintenance off');
    await shop.must('/maintenance off');
    expect([await visit('shop.test'), (await shop.health()).incidents]).toEqual(['new', []]);
  });

  chapter('a proxy that an earlier Hallvi set up learns the pages, and a teardown takes only its own', async () => {
    const { server, shop, fetchPage, answersDuring } = world;
    await server.run(`cd .hallvi/proxy; sed -i -E '/^  (@|handle @)(down|maintenance) /,/^  }/d' Caddyfile *.site *.loaded
      docker exec hallvi-proxy caddy reload -c /etc/caddy/Caddyfile 2>&1`);
    const during = await answersDuring('blog.test', async () => {
      await shop.must('/down');
      expect(await fetchPage('shop.test')).toMatchObject({ status: 503, body: expect.stringContaining('stopped') });
      expect((await shop.must('/teardown --delete-data')).answer).toContain(
        '/domain add publishes it again at shop.test',
      );
      await expect(fetchPage('shop.test')).rejects.toThrow();
    });
    expect(during).toEqual(unharmed);
    expect(await server.run("docker network ls --format '{{.Name}}'; docker ps -a; docker images")).not.toContain(
      'shop-',
    );
    await shop.must('/deploy');
    await shop.must('/domain add shop.test');
  });

  chapter('the teardown of an adopted stack leaves its owner’s volume and folder, and gives them back', async () => {
    const { server, hallvi, host } = world;
    const byHand = await startByHand(server, 'wiki', {
      'uploads/cat': 'meow',
      'compose.yaml': `services:
  web:
    image: local/busybox:1
    command: sh -c '[ -e /data/index.html ] || hostname >/data/index.html; exec httpd -f -h /data'
    stop_signal: SIGKILL
    ports: ["127.0.0.1:8085:80"]
    volumes: ["data:/data", "./uploads:/uploads"]
volumes: { data: }`,
    });
    const page = await visitPort(server, 8085);
    const wiki = await addRepository({ hallvi, server }, undefined, { name: 'Wiki', host, repositoryUrl: undefined });
    await wiki.must('/adopt wiki');
    const { result } = await wiki.must('/teardown --delete-data');
    expect(result).toEqual({
      kept: ['wiki_data', `${byHand.folder}/uploads`],
      deleted: [expect.stringContaining('/.hallvi/apps/wiki-')],
    });
    await byHand.run('docker compose up -d');
    expect([await visitPort(server, 8085), await byHand.run('cat uploads/cat')]).toEqual([page, 'meow']);
  });
});
