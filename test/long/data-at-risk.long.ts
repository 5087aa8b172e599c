import { expect, test } from 'vitest';
import { button, link, region, startOwner } from '../renderer/owner.ts';
import { checkScreen } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { addDatabaseShop, withDatabase } from '../support/database-shop.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { ok } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';

describeWith(['docker', 'postgres', 'browser'], 'Data that a release would lose', () => {
  const world = shared(async () => ({
    server: await startDockerServer({
      images: ['local/busybox:1', 'local/postgres:1'],
      engine: process.env.ENGINE ?? '26',
    }),
    ...(await startOwner()),
  }));

  test('in an unnamed volume is not swapped for an empty one after `compose down`', async () => {
    const shop = await addDatabaseShop(
      world,
      withDatabase({ environment: { POSTGRES_PASSWORD: 'hunter-two' }, volumes: [] }),
    );
    await shop.must('/deploy');
    await shop.sql('create table orders as select 7 as id');
    await shop.compose('down');
    const [, volume] = /in the volume (\w{64})\. This release gives it a new, empty volume/.exec(
      (await shop.ask('/restart')).failure,
    );
    // A release that was stopped does not make the next forget.
    expect((await shop.ask('/restart')).failure).toContain(volume);

    const db = { environment: { POSTGRES_PASSWORD: 'hunter-two' }, volumes: ['data:/var/lib/postgresql/data'] };
    await shop.must('/deploy', withDatabase(db, { name: volume, external: true }));
    expect(await shop.sql('table orders')).toBe('7');
  });

  test('in no mount outlasts a restart and a watched branch, and is kept as the manual says', async () => {
    const { server, hallvi, open } = world;
    const db = { environment: { POSTGRES_PASSWORD: 'hunter-two', PGDATA: '/srv/cluster' } };
    const shop = await addDatabaseShop(world, withDatabase(db), { name: 'Shop' });
    await shop.must('/deploy');
    await shop.sql('create table orders as select 7 as id');
    const page = await open(`${shop.path}/services`);
    page.setDefaultTimeout(90_000);
    await page
      .getByRole('listitem', { name: 'db' })
      .getByText('It has a PostgreSQL database at /srv/cluster')
      .waitFor();
    const details = page.getByRole('button', { name: 'Details of web' });
    if ((await details.getAttribute('aria-expanded')) === 'false') await details.click();
    await page.getByRole('listitem', { name: 'web' }).getByText('No database or uploads were found').waitFor();
    await checkScreen(page, 'services-data');

    await shop.compose('stop db');
    await shop.must('/restart');
    expect(await shop.sql('table orders')).toBe('7');

    shop.repository.commit(withDatabase({ ...db, volumes: ['data:/srv/cluster'] }, { name: 'rescued' }));
    await ok(hallvi.owner('PATCH', `${shop.path}/deployment-settings`, { mode: 'automatic', branch: 'main' }));
    await link(page, 'Deployments').click();
    await region(page, 'Data at risk').getByText('Replacing its container would erase that').waitFor();
    await checkScreen(page, 'deployments-data-at-risk');
    expect((await shop.item()).condition).toMatchObject({
      tone: 'warn',
      text: expect.stringContaining('data at risk'),
    });
    expect(await shop.sql('table orders')).toBe('7');

    const container = await shop.compose('ps -q db');
    await shop.compose('stop db');
    await server.run(
      `docker cp -a ${container}:/srv/cluster/. - | docker run --rm -i -v rescued:/to caddy:2 tar -xC /to`,
    );
    await shop.change({ permissionMode: 'pi-decides' });
    await button(page, 'Go on anyway').click();
    // A stray Enter cancels.
    await page.keyboard.press('Enter');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(await region(page, 'Approval').count()).toBe(0);
    await button(page, 'Go on anyway').click();
    await checkScreen(page, 'deployments-accept-loss');
    await button(page, 'Accept the loss').click();
    const approval = region(page, 'Approval');
    await approval.getByText('db has a PostgreSQL database at /srv/cluster').first().waitFor();
    await checkScreen(page, 'deployments-accept-approval');
    await button(approval, 'Approve').click();
    await region(page, 'Running release').getByText('Release 3').waitFor();
    expect(await shop.sql('table orders')).toBe('7');
    expect(page.problems).toEqual([]);
  });

  test('in a renamed volume is left only as accepted, and a failure or a rollback swaps nothing', async () => {
    const { server } = world;
    const shop = await addDatabaseShop(world, withDatabase({}, { name: 'first' }));
    const volume = async () => (await shop.services()).services.find(({ name }) => name === 'db').mounts[0].source;
    await shop.must('/deploy');
    await shop.sql('create table orders as select 7 as id');
    shop.repository.commit(withDatabase({}, { name: 'second' }));
    expect((await shop.finish('/deploy --accept-data-loss')).failure).toContain('there is no loss to accept');

    await shop.compose('down');
    expect((await shop.finish('/deploy')).failure).toContain(
      'in the volume first. This release gives it the volume second',
    );
    await shop.must('/restart');
    expect((await shop.finish('/deploy')).failure).toContain('in the volume first');

    await server.run('docker run -d --name reader --stop-signal KILL -v second:/x local/busybox:1 sleep 600');
    const { failure } = await shop.finish('/deploy --accept-data-loss');
    expect(failure).toMatch(
      /Accepted: db has a PostgreSQL database[\s\S]*At risk: db would write to the volume second/,
    );
    await server.run('docker rm -f reader');

    await shop.saveRecipe({ migrate: 'false' });
    expect((await shop.finish('/deploy --accept-data-loss')).failure).toContain('failed at the step “Migrate”');
    expect([await volume(), await shop.sql('table orders')]).toEqual(['first', '7']);

    await shop.saveRecipe({});
    await shop.must('/deploy --accept-data-loss');
    expect(await volume()).toBe('second');
    expect((await shop.finish('/rollback')).failure).toMatch(
      /in the volume second[\s\S]*\/rollback 1 --accept-data-loss/,
    );
    await shop.must('/rollback 1 --accept-data-loss');
    expect(await shop.sql('table orders')).toBe('7');
  });

  test('is not caches, logs or committed files, and is a SQLite file in the web service', async () => {
    const stack = (volumes, labels) => ({
      'compose.yaml': JSON.stringify({
        services: { web: { build: '.', ports: ['80:3000'], volumes, labels } },
        volumes: { pages: {}, spare: {} },
      }),
    });
    const mounts = [
      'pages:/var/cache/pages',
      'spare:/spare',
      './theme:/theme',
      './site.conf:/site.conf',
      './logs:/out',
    ];
    const shop = await addDatabaseShop(world, { ...stack(mounts), 'theme/a.css': 'red', 'site.conf': 'a' });
    const write = (...paths) =>
      shop.compose(`exec -T web sh -c 'for it; do mkdir -p "\${it%/*}/"; echo 1 >$it; done' sh ${paths.join(' ')}`);
    await shop.must('/deploy');
    await write('/var/cache/pages/home', '/out/today', '/var/log/site.log', '/tmp/uploads/a.png', '/www/.cache/x.db');
    await write('/theme/mine.css');
    shop.repository.commit(stack([]));
    expect((await shop.finish('/deploy')).failure.match(/^At risk.*/gm)).toEqual([
      'At risk: web has files at /theme, in the folder ./theme. This release mounts nothing there, so that would be left behind.',
    ]);
    await shop.compose('exec -T web rm /theme/mine.css');
    await shop.must('/deploy', stack([], { 'hallvi.disposable': '/www/geo.db' }));

    await write('/www/geo.db', '/srv/orders.sqlite3');
    expect((await shop.finish('/restart')).failure.match(/^At risk.*/gm)).toEqual([
      expect.stringContaining('web has a database file at /srv/orders.sqlite3, which is in no volume'),
    ]);
    await shop.must('/restart --accept-data-loss');
  });
});
