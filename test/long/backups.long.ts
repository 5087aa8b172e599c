import { beforeEach, expect, test } from 'vitest';
import {
  addNotes,
  bucketKey,
  bucketUrl,
  completed,
  ended,
  makeBucket,
  notesCompose,
  startBackupServer,
} from '../support/backups.ts';
import { shared } from '../support/clean-up.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { scratchFolder } from '../support/scratch.ts';

const images = ['local/node:1', 'local/postgres:1'];
const patiently = { timeout: 240_000, interval: 500 };

describeWith(['docker', 'postgres', 'restic'], 'backups to a folder, through faults', () => {
  const world = shared(async () => {
    const destination = scratchFolder();
    const place = { hallvi: await startHallvi(), server: await startBackupServer(images, { disk: destination }) };
    const app = await addNotes(place);
    await app.must('/deploy');
    await app.sql('CREATE TABLE orders (n serial); INSERT INTO orders DEFAULT VALUES');
    await app.visit('/add');
    await app.must(`/backup plan ${destination} keepDaily=1 keepWeekly=0 keepMonthly=0`);
    const password = (await ok(place.hallvi.owner('GET', `${app.path}/backups/password`))).value;
    const { repository } = (await app.backups()).plan;
    const restic = (args) =>
      place.server.run(
        `docker run --rm -e RESTIC_PASSWORD=${password} -v ${destination}:${destination} restic/restic:0.18.1 -r ${repository} ${args}`,
      );
    return { place, app, destination, restic, first: await app.newest() };
  });
  // One that a test has restarted ends with that test.
  beforeEach(() => (world.place.hallvi.process.isRunning() ? undefined : world.place.hallvi.start()));
  const inState = (script) => world.place.server.run(`cd ${world.app.folder}/backups; ${script}`);
  const data = async () => [await world.app.sql('SELECT count(*) FROM orders'), await world.app.notes()];
  async function write() {
    await world.app.sql('INSERT INTO orders DEFAULT VALUES');
    await world.app.visit('/add');
    return data();
  }
  const awaitFile = (name) => inState(`timeout 200 sh -c 'until [ -e ${name} ]; do sleep 0.02; done'`);
  const finished = () =>
    expect.poll(() => inState('ls -d running stopped swapping work 2>/dev/null || true'), patiently).toBe('');

  test('a restore works with the database down, and its safety backup undoes it', async () => {
    const { app, first } = world;
    const [then, now] = [await data(), await write()];
    await app.compose('kill db');
    expect(await app.failure('/backup')).toContain('The database db could not be dumped');
    await app.must(`/restore ${first}`);
    expect(await data()).toEqual(then);
    await app.must(`/restore ${await app.newest('safety')}`);
    expect(await data()).toEqual(now);
  });

  test('a restore drops no visitor, and ends by itself if Hallvi is killed', async () => {
    const { app, place } = world;
    await app.must('/backup');
    const then = await data();
    await write();
    const request = await app.send('/restore latest');
    await awaitFile('stopped');
    await place.hallvi.restart();
    const visit = app.notes();
    await finished();
    expect(await visit).toEqual(then[1]);
    await app.continue();
    expect((await completed(request)).answer).toMatch(/^Restored the backup/);
    expect(await data()).toEqual(then);
  });

  test('a key that the bucket refuses is named', async () => {
    const { app, place } = world;
    await makeBucket().serveOn(place.server);
    await app.giveKey(bucketUrl, { ...bucketKey, secret: 'not-the-buckets-secret' });
    expect(await app.failure(`/backup plan ${bucketUrl}`)).toContain('The bucket refused the access key');
  });

  test('a backup that the application cannot start on fails its drill, and its restore leaves the old data', async () => {
    const { app } = world;
    await app.compose('exec -T web touch /data/poison');
    await app.must('/backup');
    await app.compose('exec -T web rm /data/poison');
    const now = await write();
    expect(await app.failure('/backup drill')).toMatch(/did not become healthy.*The data is poisoned/s);
    expect(await app.failure('/restore latest')).toContain('started again with the data that it had');
    expect(await data()).toEqual(now);
  });

  test('Stop in the middle of a restore puts the old data back', async () => {
    const now = await write();
    const request = await world.app.send(`/restore ${world.first}`);
    await awaitFile('swapping');
    await world.app.stop();
    await finished();
    await ended(request);
    expect(await data()).toEqual(now);
  });

  test.each(['stopped', 'swapping'])(
    'a power cut at “%s” ends with the application running on its old data',
    async (moment) => {
      const now = await write();
      const request = await world.app.send(`/restore ${world.first}`);
      await awaitFile(moment);
      if (moment === 'swapping') await inState('timeout 60 sh -c "until docker ps | grep -q -e -db-1; do :; done"');
      await world.place.server.reboot();
      await finished();
      await ended(request);
      await expect.poll(() => data().catch(String), patiently).toEqual(now);
      expect((await world.app.backups()).seen.runs[0]).toMatchObject({
        kind: 'restore',
        ok: false,
        text: expect.stringContaining('cut off'),
      });
    },
  );

  test('a backup that is killed stops nothing, and its lock does not block the next', async () => {
    const { app, destination, place } = world;
    const started = () => place.server.run(`docker inspect -f '{{.State.StartedAt}}' $(${app.folder}/compose ps -q)`);
    const before = await started();
    await app.compose('exec -T web dd if=/dev/urandom of=/uploads/big bs=1M count=60');
    const request = await app.send('/backup');
    const kill = `until [ -n "$(ls ${destination}/*/locks)" ]; do sleep 0.02; done; kill -STOP $(pidof restic); docker kill $(docker ps -q --filter label=hallvi.scratch) $(docker ps -q --filter label=hallvi.backups | head -n 1)`;
    await place.server.run(kill, { asRoot: true });
    expect((await ended(request)).status).toBe('failed');
    expect(await place.server.run(`ls ${destination}/*/locks`, { asRoot: true })).not.toBe('');
    await app.compose('exec -T web rm /uploads/big');
    await app.must('/backup');
    expect(await started()).toBe(before);
  });

  test('an empty or cut-off dump fails and prunes nothing; a good backup then prunes, sparing what was proved', async () => {
    const { app, restic } = world;
    for (const year of [2001, 2002, 2003])
      await restic(`backup -q --tag backup --time '${year}-01-01 00:00:00' /etc/passwd`);
    // restic lists snapshots of the same time in any order.
    await restic(`backup -q --tag safety --time '2001-06-01 00:00:00' /etc/passwd`);
    const old = async () =>
      JSON.parse(await restic('snapshots --json'))
        .filter(({ time }) => time < '2010')
        .map(({ short_id }) => short_id);
    const before = await old();
    const proved = JSON.stringify({ kind: 'drill', ok: true, at: Date.now() / 1_000, copy: before.at(-1), text: '' });
    await inState(`{ cat history; echo '${proved}'; } >mine && mv -f mine history`);

    const dumps = (script) =>
      app.compose(
        `exec -T db sh -c 'f=$(which pg_dumpall); [ -e $f.real ] || mv $f $f.real; printf "#!/bin/sh\\n${script}" >$f; chmod +x $f'`,
      );
    await dumps('true');
    expect(await app.failure('/backup')).toContain('The dump of db is empty');
    await dumps('\\$0.real | head -c 900');
    expect(await app.failure('/backup')).toContain('The dump of db is cut short');
    await dumps('\\$0.real -g');
    expect(await app.failure('/backup')).toContain('it holds no table');
    expect(await old()).toEqual(before);
    await dumps('\\$0.real');
    await app.must('/backup');
    expect(await old()).toEqual([before.at(-1)]);
  });

  test('a release that migrates is backed up first, and the plan follows what it adds', async () => {
    const { app, restic } = world;
    const before = await app.newest();
    await app.saveRecipe({ migrate: 'echo new >/more/file' });
    await app.must('/deploy', {
      'compose.yaml': notesCompose.replace('"data:/data"', '"data:/data", "./données:/more"'),
    });
    expect(await app.newest()).not.toBe(before);
    await app.must('/backup');
    expect(await restic(`ls ${await app.newest()}`)).toMatch(/^\/files\/shared\.donn_es-\d+\/file$/m);
    expect(await restic(`dump ${await app.newest()} /databases/db/dump.sql`)).toContain('COPY public.orders');
  });

  test.each([
    ['/restart', 'Waiting for the backup'],
    ['/backup', 'Waiting for the release'],
  ])('%s waits while the other has the data', async (message, waiting) => {
    const { app, place } = world;
    const holding = place.server.run(
      `cd ${app.folder}; flock data.lock sh -c 'touch held; until [ -e go ]; do sleep 0.1; done; rm held go'`,
    );
    await awaitFile('../held');
    const request = await app.send(message);
    await request.printed(waiting);
    await inState('touch ../go');
    await holding;
    await completed(request);
  });

  test('a drill reaches neither the server, the real containers nor the real data', async () => {
    const { app, place } = world;
    const drilling = app.must('/backup drill');
    const looked =
      await place.server.run(`until web=$(docker ps -aq --filter name=scratch-web) && [ -n "$web" ]; do sleep 0.05; done
      docker inspect $web $(docker ps -q --filter name=scratch-db); docker network inspect $(docker network ls -q --filter name=scratch) -f '{{.Internal}} {{.Id}}' >net
      echo "|$(cut -d ' ' -f 1 net)|$(ip -4 -o addr show br-$(cut -d ' ' -f 2 net | cut -c 1-12))|"`);
    await drilling;
    const twins = JSON.parse(looked.slice(0, looked.lastIndexOf(']') + 1));
    expect(looked).toMatch(/\|true\|\|$/);
    expect(twins).toHaveLength(2);
    for (const { Mounts, NetworkSettings, HostConfig } of twins) {
      expect(Object.keys(NetworkSettings.Networks)).toEqual([expect.stringMatching(/-scratch$/)]);
      expect(HostConfig.PortBindings).toEqual({});
      for (const { Source } of Mounts) expect(Source).toContain('/backups/work/new/files/');
    }
  });

  test('a scheduler that stopped is noticed by the checks', async () => {
    const { app, place } = world;
    await app.change({ checkIntervalSeconds: 1 });
    await place.server.run('docker stop hallvi-resident');
    await expect
      .poll(async () => (await app.item()).condition, patiently)
      .toMatchObject({ tone: 'bad', text: expect.stringContaining('takes the backups is not running') });
    await app.change({ checkIntervalSeconds: 60 });
  });

  test('once the data has moved, the old server takes no more backups; turning off keeps them', async () => {
    const { app, place } = world;
    await app.must('/backup');
    const [now, old] = [await data(), place.server];
    place.server = await startBackupServer(images, { disk: world.destination });
    await app.change({ host: place.server.host });
    expect(await app.failure('/backup')).toContain('/restore latest');
    await app.must('/restore latest');
    expect(await data()).toEqual(now);
    await expect(old.run(`${app.folder}/backups/run backup`)).rejects.toThrow(
      'Another server has taken these backups over',
    );

    await app.must('/backup off');
    expect((await app.backups()).plan).toBeNull();
    expect(
      await place.server.run(
        'docker ps -aq --filter label=hallvi.backups; docker ps -aq --filter label=hallvi.resident',
      ),
    ).toBe('');
    expect(await world.restic('snapshots')).toContain(world.first);
  });

  test('without a plan, the approval of a release that migrates offers a backup', async () => {
    const { app, place } = world;
    await app.change({ permissionMode: 'always-ask' });
    await app.saveRecipe({ migrate: 'true' });
    await app.ask('/deploy');
    const [approval] = (await ok(place.hallvi.owner('GET', '/overview'))).applications[0].approvals;
    expect(approval.details).toContainEqual({ label: 'Backup', value: expect.stringContaining('Backups screen') });
  });
});

const enginesCompose = `services:
  web: { build: ., ports: ["80:3000"], volumes: ["data:/data"], depends_on: [db, cache] }
  db:
    image: local/mariadb:1
    volumes: ["./mysql:/var/lib/mysql"]
    environment: { MARIADB_ROOT_PASSWORD_FILE: /run/secrets/db-password, MARIADB_DATABASE: shop }
    secrets: [db-password]
  cache:
    image: local/redis:1
    command: [redis-server, --appendonly, "yes", --requirepass, "\${DB_PASSWORD}"]
volumes: { data: {} }
secrets: { db-password: { file: ./not-committed } }
`;

describeWith(['docker', 'restic', 'mariadb', 'redis'], 'MariaDB and Redis', () => {
  test('are dumped, drilled and restored, beside another application in the same destination', async () => {
    const place = {
      hallvi: await startHallvi(),
      server: await startBackupServer(['local/node:1', 'local/mariadb:1', 'local/redis:1']),
    };
    const destination = scratchFolder();
    const app = await addNotes(place, { 'compose.yaml': enginesCompose });
    const other = await addNotes(place, {
      'compose.yaml': 'services: { web: { build: ., ports: ["80:3000"], volumes: [/data] } }',
    });
    const sql = (text) => app.compose(`exec -T db mariadb -pthe-databases-password -N shop -e "${text}"`);
    const redis = (words) => app.compose(`exec -T -e REDISCLI_AUTH=the-databases-password cache redis-cli ${words}`);
    await app.must('/deploy');
    await other.must('/deploy');
    await sql(String.raw`CREATE TABLE orders (n INT, body BLOB); INSERT INTO orders VALUES (1, 'a\nb'), (2, 0x00ff)`);
    await redis('mset a 1 b 2');
    await app.compose('exec -T cache touch /data/users.acl');

    const { answer } = await app.must(`/backup plan ${destination}`);
    expect(answer).toContain('db has 2 rows in 1 table');
    expect(answer).toContain('cache has 2 keys');
    await other.must(`/backup plan ${destination}`);
    await sql('DELETE FROM orders; CREATE TABLE later (n INT)');
    await redis('mset a 9 c 3');

    await app.must('/restore latest');
    expect(await sql('SELECT n, hex(body) FROM orders; SHOW TABLES')).toBe('1\t610A62\n2\t00FF\norders');
    expect(await redis('mget a b c')).toBe('1\n2');
    expect(await app.compose('exec -T cache ls /data')).toContain('users.acl');
    expect((await other.backups()).seen.copies).toHaveLength(1);

    await redis('config set requirepass another');
    expect(await app.failure('/backup')).toContain('The database cache refused its password');
    await app.compose('restart cache');
    await sql(`SET PASSWORD = PASSWORD('another')`);
    expect(await app.failure('/backup')).toContain('The database db refused its password');
  });
});
