import { expect, test } from 'vitest';
import { button } from '../renderer/owner.ts';
import { addNotes, startBackupServer } from '../support/backups.ts';
import { checkScreen, startBrowser } from '../support/browser.ts';
import { startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { startVisitors } from '../support/releases.ts';
import { scratchFolder } from '../support/scratch.ts';

const web = '  web: { build: ., ports: ["80:3000"], volumes: ["data:/data"], depends_on: [db] }';

/** Deploys the notes beside `services`. */
async function deploy(images, services, files) {
  const place = { hallvi: await startHallvi(), server: await startBackupServer(['local/node:1', ...images]) };
  const compose = `services:\n${web}\n${services}\nvolumes: { data: {}, store: {} }\n`;
  const app = await addNotes(place, { 'compose.yaml': compose, ...files });
  await app.must('/deploy');
  const how = async (mount) => (await app.backups()).holdings.find((each) => each.mount === mount)?.how;
  return { place, app, compose, how, plan: `/backup plan ${scratchFolder()}` };
}

describeWith(['docker', 'restic', 'postgres'], 'data in no mount', () => {
  const db = `  db:
    image: local/postgres:1
    environment: { POSTGRES_PASSWORD: "\${DB_PASSWORD}", PGDATA: /home/postgres/cluster }
    volumes: ["store:/var/lib/postgresql/data"]`;

  test('a database is dumped and restored all the same, and any other data is named as missing', async () => {
    const { app, compose, plan, how } = await deploy(['local/postgres:1'], db);
    await app.sql('CREATE TABLE orders (n serial); INSERT INTO orders DEFAULT VALUES');
    expect((await app.must(plan)).answer).toContain('db has 1 row in 1 table');
    expect(await how('db:/home/postgres/cluster')).toBe('postgres');
    const rows = () => app.sql('SELECT count(*) FROM orders');

    await app.sql('INSERT INTO orders DEFAULT VALUES');
    await app.compose('exec -T db touch /home/postgres/cluster/later');
    await app.must('/restore latest');
    expect(await rows()).toBe('1');
    expect(await app.compose('exec -T db ls /home/postgres/cluster')).not.toContain('later');
    await app.must(`/restore ${await app.newest('safety')}`);
    expect(await rows()).toBe('2');

    await app.compose('rm -fs db');
    await app.must('/restore latest');
    expect(await rows()).toBe('1');

    // The way to a volume.
    await app.compose('rm -fs db');
    await app.must('/deploy', { 'compose.yaml': compose.replace(', PGDATA: /home/postgres/cluster', '') });
    await app.must('/restore latest');
    expect(await rows()).toBe('1');

    await app.compose(`exec -T web sh -c 'mkdir /app/uploads; echo x >/app/uploads/a.jpg'`);
    await app.must('/backup');
    expect((await app.backups()).standing).toMatchObject({
      tone: 'warning',
      text: 'The backups are missing the data in web:/app/uploads',
    });
    await app.must(`${plan} exclude=web:/app/uploads`);
    expect((await app.backups()).standing.tone).toBe('good');
  });
});

describeWith(['docker', 'restic', 'timescaledb'], 'TimescaleDB', () => {
  const db = `  db:
    image: local/timescaledb:1
    environment: { POSTGRES_PASSWORD: "\${DB_PASSWORD}" }
    volumes: ["store:/var/lib/postgresql/data"]`;

  test('a hypertable comes back as one', async () => {
    const { app, plan } = await deploy(['local/timescaledb:1'], db);
    await app.sql('ALTER SYSTEM SET shared_preload_libraries = timescaledb');
    await app.compose('restart db');
    await expect.poll(() => app.sql('CREATE EXTENSION timescaledb').catch(String)).toBe('CREATE EXTENSION');
    const add = (days) =>
      app.sql(`INSERT INTO readings SELECT now() + n * interval '1 day' FROM generate_series(${days}) n`);
    await app.sql(`CREATE TABLE readings (at timestamptz NOT NULL); SELECT create_hypertable('readings', 'at')`);
    await add('1, 30');
    expect((await app.must(plan)).answer).toContain('db has 30 rows');
    await app.sql('DELETE FROM readings');
    await app.must('/restore latest');
    await add('100, 109');
    expect(
      await app.sql('SELECT count(*) FROM readings; SELECT count(*) FROM ONLY readings; SHOW timescaledb.restoring'),
    ).toBe('40\n0\noff');
  });
});

describeWith(['docker', 'restic', 'redis'], 'Redis', () => {
  test('is dumped wherever its password was given, and copied as files if that cannot be found', async () => {
    const redis = (name, rest) => `  ${name}: { image: "local/redis:1", ${rest} }`;
    const services = [
      redis('db', 'command: redis-server /etc/redis.conf, volumes: ["./redis.conf:/etc/redis.conf:ro"]'),
      redis('queue', `command: [sh, -c, 'exec redis-server --requirepass "$$PASS"'], environment: { PASS: second }`),
      redis('hidden', `command: [sh, -c, 'exec redis-server --requirepass "$$(echo third)"']`),
    ];
    const files = { 'redis.conf': '# requirepass foobared\r\nrequirepass "a \\"b\\" c"\r\n' };
    const { app, plan, how } = await deploy(['local/redis:1'], services.join('\n'), files);
    const ask = (words) => app.compose(`exec -T -e 'REDISCLI_AUTH=a "b" c' db redis-cli ${words}`);
    await ask('set a 1');
    const { answer } = await app.must(plan);
    expect(answer).toContain('hidden refused every password that Hallvi found');
    expect(await Promise.all(['db', 'queue', 'hidden'].map((name) => how(`${name}:/data`)))).toEqual([
      'redis',
      'redis',
      'running',
    ]);
    await ask('set a 2');
    await app.must('/restore latest');
    expect(await ask('get a')).toBe('1');
  });
});

describeWith(['docker', 'restic', 'mongodb'], 'MongoDB', () => {
  const db = `  db:
    image: local/mongo:1
    environment: { MONGO_INITDB_ROOT_USERNAME: root, MONGO_INITDB_ROOT_PASSWORD: "it's: #1" }
    volumes: ["store:/data/db"]`;

  test('is dumped, drilled, compared and restored', async () => {
    const { app, plan, how } = await deploy(['local/mongo:1'], db);
    const tool = (name, rest) =>
      app.compose(`exec -T db ${name} --quiet -u root -p "it's: #1" --authenticationDatabase admin -d shop ${rest}`);
    const insert = (collection, ...items) =>
      tool(
        'mongoimport',
        `-c ${collection} --drop <<'END'\n${items.map((_id) => JSON.stringify({ _id })).join('\n')}\nEND`,
      );
    await insert('orders', 1, 2);
    await insert('old.carts', 3);
    expect((await app.must(plan)).answer).toContain('db has 3 documents in 2 collections');
    expect(await how('db:/data/db')).toBe('mongodb');
    const full = await app.newest();

    await insert('orders');
    expect((await app.must('/backup')).answer).toContain('the table orders in the database shop of db (2 rows)');
    await app.must(`/restore ${full}`);
    expect(await tool('mongoexport', '-c orders --sort {_id:1}')).toBe('{"_id":1}\n{"_id":2}');
    expect((await app.backups()).standing.tone).toBe('good');
  });
});

describeWith(['docker', 'restic', 'browser'], 'a database that Hallvi cannot dump', () => {
  /** Like a search engine, it has LMDB's file, and its files are whole only once it has been stopped. */
  const db = `  db:
    image: local/node:1
    command: [sh, -c, 'cd /store; touch data.mdb; echo open >state; trap "echo closed >state; exit" TERM; while sleep 0.1; do :; done']
    volumes: ["store:/store"]`;

  test('is shown as copied while running, until the plan gives it a dump command or stops it', async () => {
    const { app, place, plan, how } = await deploy([], db);
    await app.must(plan);
    expect(await how('db:/store')).toBe('running');
    expect((await app.backups()).standing.text).toMatch(/; db copied while running$/);
    const page = await (await startBrowser()).openAsOwner(place.hallvi, `${app.path}/backups`);
    await page.getByText('A database that is copied while running').waitFor();
    await checkScreen(page, 'backups-live');
    await button(page, 'Change').click();
    await page.getByLabel('Dump command for db').waitFor();
    await checkScreen(page, 'backups-live-plan');

    expect(await app.failure(`${plan} stop=bd`)).toContain('no service "bd"');
    expect(await app.failure(`${plan} dump=db:exit%203`)).toContain('The dump command of db failed');
    await app.must(`${plan} dump=db:echo%20rows%20|%20tee%20/store/dump`);
    expect(await how('db:/store')).toBe('command');
    await app.compose('exec -T db rm /store/dump');
    await app.must('/restore latest');
    expect(await app.compose('exec -T db cat /store/dump')).toBe('rows');
    expect(await place.server.run(`cat ${app.folder}/backups/dumps/db`, { asRoot: true })).toBe('rows');

    const visitors = await startVisitors((await app.item()).address, 1);
    await app.must(`${plan} stop=db`);
    expect((await visitors.stop()).failures).toEqual([]);
    expect(await how('db:/store')).toBe('stopped');
    expect(await app.compose('exec -T db cat /store/state')).toBe('open');
    const stored = `docker run --rm --entrypoint sh -v $PWD:/state -v $1:$1 restic/restic:0.18.1 -c ". /state/plans/*/keys; restic -r $1 dump latest --tag backup /files/volume.store/state"`;
    const { repository } = (await app.backups()).plan;
    expect(await place.server.run(`set -- ${repository}; cd ${app.folder}/backups; ${stored}`)).toBe('closed');
  });
});
