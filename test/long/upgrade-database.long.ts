import { expect } from 'vitest';
import { button, region, startOwner } from '../renderer/owner.ts';
import { checkScreen } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { addDatabaseShop, withDatabase } from '../support/database-shop.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { describeWith } from '../support/needs.ts';
import { story } from '../support/story.ts';

const [old, next] = ['local/postgres:1', 'local/postgres:17'];

/** The writer notes each order that the database has acknowledged, in a folder that outlasts it. */
const writer = `trap exit TERM
while :; do psql -h db -qAtc 'insert into orders default values returning id' >>/noted/orders; sleep 0.05; done`;

const stack = (image) =>
  withDatabase(
    { image, volumes: ['data:/var/lib/postgresql/data', './first.sql:/docker-entrypoint-initdb.d/first.sql:ro'] },
    {},
    {
      writer: {
        image: old,
        command: ['sh', '-c', writer],
        restart: 'always',
        depends_on: ['db'],
        environment: { PGUSER: 'postgres', PGPASSWORD: 'hunter-two' },
        volumes: ['./noted:/noted'],
      },
    },
  );

const seed = `create role clerk login password 'counter' createrole; create role readers;
set role clerk; create role trainees; grant readers to trainees; reset role;
create database "old stock" owner clerk;
alter system set work_mem = '7MB';
select lo_from_bytea(0, 'scan');
\\connect "old stock"
create table "Parts" (id serial, name text, price float8, added timestamptz default now(), more jsonb, photo bytea);
insert into "Parts" (name, price, more, photo)
  select 'é''' || n || e'\\nCREATE ROLE postgres;', n / 7.0, '{"a": 1}', '\\x00ff' from generate_series(1, 20000) n;
create table sales (year int) partition by list (year);
create table sales_2026 partition of sales for values in (2026);
insert into sales values (2026);
grant select on sales to readers;
alter database "old stock" set default_transaction_read_only = on;`;

describeWith(['docker', 'postgres', 'postgres17', 'browser'], 'PostgreSQL 15 to 17, under constant writes', () => {
  const world = shared(async () => {
    const server = await startDockerServer({
      images: ['local/busybox:1', old, next],
      engine: process.env.ENGINE ?? '26',
    });
    const { hallvi, open } = await startOwner();
    const files = { ...stack(old), 'first.sql': 'create table orders (id serial primary key);\n' };
    return { server, open, shop: await addDatabaseShop({ server, hallvi }, files, { name: 'Shop' }) };
  });
  const database = async () => (await world.shop.services()).services.find(({ name }) => name === 'db');
  const noted = async () => (await world.server.run(`cat ${world.shop.folder}/shared/noted/orders`)).split('\n');
  const newVolumes = () => world.server.run('docker volume ls -q --filter name=upgraded');

  /** That version answers over the network, and has every order that was ever acknowledged, once. */
  async function expectServing(major) {
    const { shop } = world;
    const { length } = await noted();
    await expect.poll(async () => (await noted()).length, { interval: 300 }).toBeGreaterThan(length);
    const acknowledged = await noted();
    const stored = new Set((await shop.sql('select id from orders')).split('\n'));
    expect(acknowledged.filter((id) => !stored.delete(id))).toEqual([]);
    expect(await shop.sql('show server_version')).toMatch(new RegExp(`^${major}\\.`));
    expect(await shop.visit()).toMatch(/^v\d$/);
  }

  const chapter = story(900_000);

  chapter('a changed tag stops before anything does, and points to the upgrade', async () => {
    const { shop } = world;
    await shop.must('/deploy');
    await shop.sql(seed);
    const { startedAt } = await database();
    expect((await shop.finish('/upgrade-database cache')).failure).toMatch(/no service "cache".*db/);
    expect((await shop.finish('/upgrade-database db')).failure).toContain('Commit a newer tag');
    shop.repository.commit(stack(next));
    expect((await shop.finish('/deploy')).failure).toMatch(
      /db has the files of PostgreSQL 15, and this release gives it PostgreSQL 17[\s\S]*send: \/upgrade-database db/,
    );
    expect((await database()).startedAt).toBe(startedAt);
  });

  chapter('a dump that does not load, or that loads as other rows, leaves 15 serving', async () => {
    const { shop } = world;
    // PostgreSQL 17 renamed this column.
    await shop.sql('create view locales as select daticulocale from pg_database');
    expect((await shop.finish('/upgrade-database db')).failure).toMatch(/“Load the new database”[\s\S]*daticulocale/);
    await expectServing(15);

    await shop.sql(`drop view locales;
create function server() returns text immutable language sql as 'select version()';
create table made_by (server text generated always as (server()) stored);
insert into made_by default values;`);
    expect((await shop.finish('/upgrade-database db')).failure).toContain(
      'The two databases differ in: postgres.public.made_by',
    );
    await expectServing(15);
    await shop.sql('drop table made_by');
    expect(await newVolumes()).toBe('');
  });

  chapter('so does a power cut in the middle', async () => {
    const { server, shop } = world;
    const request = await shop.send('/upgrade-database db');
    await expect.poll(newVolumes, { timeout: 200_000, interval: 200 }).not.toBe('');
    await server.reboot();
    expect((await shop.ended(request)).failure).toContain('was cut off');
    await expectServing(15);
    expect(await newVolumes()).toBe('');
  });

  chapter('and a release that fails after the switch', async () => {
    const { shop } = world;
    await shop.saveRecipe({ migrate: 'false' });
    expect((await shop.finish('/upgrade-database db')).failure).toContain('failed at the step “Migrate”');
    await shop.saveRecipe({});
    await expectServing(15);
  });

  chapter('the upgrade keeps every row, role and setting, and the old volume', async () => {
    const { server, shop, open } = world;
    const [{ source: oldVolume }] = (await database()).mounts.filter(({ writable }) => writable);
    const parts = () => shop.sql(`select md5(string_agg(p::text, '' order by id)) from "Parts" p`, '"old stock"');
    const before = await parts();
    await shop.change({ permissionMode: 'pi-decides' });
    await shop.finish('/deploy');
    const page = await open(`${shop.path}/deployments`);
    page.setDefaultTimeout(200_000);
    await region(page, 'Data at risk').waitFor();
    await checkScreen(page, 'deployments-new-major');
    await button(page, 'Upgrade db').click();
    await region(page, 'Approval').getByText('Upgrade the database db').waitFor();
    await checkScreen(page, 'deployments-upgrade-approval');
    await button(page, 'Approve').click();
    await region(page, 'Running release')
      .getByText(/^Release (?!1:)/)
      .waitFor();
    await expect.poll(async () => (await shop.deployments()).current.status, { timeout: 200_000 }).toBe('live');
    await page.getByText('Compare the rows').scrollIntoViewIfNeeded();
    await checkScreen(page, 'deployments-upgraded');

    const { summary } = await shop.deployment((await shop.deployments()).current.id);
    expect(summary).toMatch(new RegExp(`Compared 2\\d{4} rows in 3 tables.* stay in the volume ${oldVolume}`));
    await expectServing(17);
    expect(await parts()).toBe(before);
    expect(await shop.sql("show work_mem; select pg_has_role('trainees', 'readers', 'member')")).toBe('7MB\nt');
    expect(await shop.compose('exec -T -e PGPASSWORD=counter db psql -h db -U clerk -Atc "select 1" postgres')).toBe(
      '1',
    );
    expect(await server.run(`docker run --rm -v ${oldVolume}:/old caddy:2 cat /old/PG_VERSION`)).toBe('15');
  });

  chapter('later deploys, rollbacks and restarts stay on the new volume, and the old tag stops', async () => {
    const { shop } = world;
    const { startedAt } = await database();
    await shop.must('/deploy', { version: 'v2' });
    await shop.must('/rollback 1');
    await shop.must('/restart');
    shop.repository.commit(stack(old));
    expect((await shop.finish('/deploy')).failure).toMatch(
      /in the volume \S+upgraded-\d+\. This release gives it the volume \S+_data instead/,
    );
    await expectServing(17);
    expect((await database()).startedAt).toBe(startedAt);

    await shop.change({ permissionMode: 'bypass' });
    await shop.must('/deploy --accept-data-loss');
    expect(await shop.sql('show server_version')).toMatch(/^15\./);
  });
});
