import { globSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { button, region } from '../../../renderer/owner.ts';
import { addNotes, bucketKey, bucketUrl, completed, makeBucket, startBackupServer } from '../../../support/backups.ts';
import { checkScreen, screenshot, startBrowser } from '../../../support/browser.ts';
import { shared } from '../../../support/clean-up.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { describeWith } from '../../../support/needs.ts';
import { filesHolding, until } from '../../../support/scratch.ts';
import { story } from '../../../support/story.ts';

const images = ['local/node:1', 'local/postgres:1'];

/** test/long/ has the rest. */
describeWith(['docker', 'postgres', 'restic', 'browser'], 'backups', () => {
  const world = shared(async () => {
    const [hallvi, server, fresh] = [
      await startHallvi(),
      await startBackupServer(images),
      // This one gets a release and a restore, so both are proved on the oldest engine.
      await startBackupServer(images, { engine: '20.10' }),
    ];
    const place = { hallvi, server };
    const bucket = makeBucket();
    await Promise.all([bucket.serveOn(server), bucket.serveOn(fresh)]);
    const app = await addNotes(place);
    await app.must('/deploy');
    await app.sql(
      'CREATE TABLE orders (n serial, body text DEFAULT md5(random()::text)); INSERT INTO orders DEFAULT VALUES',
    );
    await app.visit('/add');
    await app.compose(
      `exec -T web sh -c 'echo photo >"/uploads/a b.jpg"; chown -R 1000:1000 /uploads; chmod 640 /uploads/*'`,
    );
    return { hallvi, place, fresh, bucket, app };
  });
  const leftovers = () =>
    world.place.server.run(
      `docker ps -aq --filter label=hallvi.scratch; docker network ls -q --filter name=scratch; ls -d ${world.app.folder}/backups/work 2>/dev/null || true`,
    );
  const orders = () => world.app.sql('SELECT n, body FROM orders ORDER BY n').then((text) => text.split('\n'));

  const chapter = story(400_000);

  chapter('one approval installs the plan, takes a backup and proves it by a drill that leaves nothing', async () => {
    const { hallvi, app, place } = world;
    expect(await app.failure('/backup')).toContain('no backup plan');
    expect(await app.failure(`/backup plan ${bucketUrl}`)).toContain('no access key for that bucket');
    await app.giveKey();
    await app.change({ permissionMode: 'pi-decides' });
    const volumes = await place.server.run('docker volume ls -q');

    const request = await app.send(`/backup plan ${bucketUrl}`);
    await request.until('waiting-for-approval');
    const [approval] = (await ok(hallvi.owner('GET', '/overview'))).applications[0].approvals;
    expect(approval.details[0].value).toContain('db:/var/lib/postgresql/data: PostgreSQL');
    expect(approval.command).toContain('pg_dumpall');
    await request.approve();
    const { answer } = await completed(request);
    expect(answer).toMatch(
      /notes \[1\].db has 1 row in 1 table\. db has 1 row in 1 table\. web answers \/ with HTTP 200/,
    );

    const { standing, holdings } = await app.backups();
    expect(standing).toEqual({ tone: 'good', text: 'Backed up just now; restored and checked just now' });
    expect(holdings).toContainEqual({ mount: 'web:/data', how: 'files', sqlite: 1 });
    expect(await leftovers()).toBe('');
    expect(await place.server.run('docker volume ls -q | grep -v backups-cache')).toBe(volumes);
    expect(await app.compose('exec -T web cat /data/boots')).toBe('x');

    const password = (await ok(hallvi.owner('GET', `${app.path}/backups/password`))).value;
    const inspected = await place.server.run('docker inspect $(docker ps -aq)');
    for (const secret of [password, bucketKey.secret]) {
      expect(inspected + approval.command).not.toContain(secret);
      expect(filesHolding(hallvi.stateDir, secret)).toEqual([]);
      expect(await place.server.run(`find .hallvi -type f -exec grep -ls ${secret} {} + || true`)).toMatch(
        /^\S+\/keys$/,
      );
    }
  });

  chapter('a wrong database password is named, sets the condition, and stores and prunes nothing', async () => {
    const { app, bucket } = world;
    const stored = () => globSync('*/{snapshots,index}/*', { cwd: bucket.folder });
    const before = stored();
    await app.change({ permissionMode: 'always-ask' });
    await app.sql(`ALTER USER postgres PASSWORD 'changed'`);
    const failure = await app.failure('/backup');
    await app.sql(`ALTER USER postgres PASSWORD 'the-databases-password'`, 'changed');
    expect(failure).toMatch(/^The backup failed. The database db refused its password/);
    expect(stored()).toEqual(before);
    await app.change({ checkIntervalSeconds: 1 });
    await expect
      .poll(async () => (await app.item()).condition)
      .toMatchObject({ tone: 'bad', text: expect.stringContaining('refused its password') });
    await app.change({ checkIntervalSeconds: 60 });
  });

  chapter('a full disk is named, and the application goes on', async () => {
    const { app, place } = world;
    const state = await place.server.run(`echo ${app.folder}/backups`);
    const small = `cp -a ${state} ${state}.kept && mount -t tmpfs -o size=1m tmpfs ${state} && cp -a ${state}.kept/. ${state}`;
    await app.sql(`CREATE TABLE bulk AS SELECT md5(n::text) FROM generate_series(1, 60000) AS n`);
    await place.server.run(small, { asRoot: true });
    const failure = await app.failure('/backup');
    await place.server.run(`umount -l ${state} && rm -r ${state}.kept`, { asRoot: true });
    await app.sql('DROP TABLE bulk');
    expect(failure).toMatch(/^The backup failed. The database db could not be dumped. The disk is full/);
    expect(await app.visit()).toBe('two\nlines');
  });

  chapter('an unreachable bucket is named, and the plan in force stays', async () => {
    const { app } = world;
    await app.change({ permissionMode: 'bypass' });
    await app.giveKey('http://127.0.0.1:9001/copies');
    const failure = await app.failure('/backup plan http://127.0.0.1:9001/copies');
    expect(failure).toMatch(/The bucket cannot be reached. Check its address.*\nrestic said: “/);
    expect(failure.match(/retrying/g)).toHaveLength(1);
    expect((await app.backups()).plan.settings.destination).toBe(bucketUrl);
  });

  chapter('a corrupted backup is named by the drill', async () => {
    const { app, bucket } = world;
    const packs = globSync(join(bucket.folder, '*/data/*/*'));
    const pack = packs.toSorted((a, b) => statSync(b).size - statSync(a).size)[0];
    const whole = readFileSync(pack);
    writeFileSync(pack, Buffer.from(whole).fill(0, 0, whole.length >> 1));
    const failure = await app.failure('/backup drill');
    writeFileSync(pack, whole);
    expect(failure).toMatch(/^The drill failed. The backup \w{8} could not be read. The backup is corrupted/);
    expect(await leftovers()).toBe('');
  });

  chapter(
    'the screen says what is wrong and when a backup was last proved, shows the password, and proposes a change',
    async () => {
      const { hallvi, app } = world;
      await app.change({ permissionMode: 'pi-decides' });
      const page = await (await startBrowser()).openAsOwner(hallvi, `${app.path}/backups`);
      await region(page, 'State')
        .getByText(/^Restored and checked (just now|\d+ minutes? ago)/)
        .waitFor();
      await region(page, 'State').getByText('The last backup failed. The database db refused').waitFor();
      await checkScreen(page, 'backups');
      await button(page, 'Reveal').click();
      await page.getByText((await ok(hallvi.owner('GET', `${app.path}/backups/password`))).value).waitFor();

      await button(page, 'Change').click();
      await page.getByLabel('Hours between backups').fill('6');
      await page.getByLabel('web:/uploads').uncheck();
      await checkScreen(page, 'backups-plan');
      await button(page, 'Propose this plan').click();
      const approval = region(page, 'Approval');
      await approval.getByText('Every 6 hours').waitFor();
      await approval.getByText('web:/uploads: Left out by the plan').waitFor();
      await screenshot(page, 'backups-approval');
      await app.stop();
      await approval.waitFor({ state: 'detached' });

      await button(page, 'Turn off').click();
      await button(page.getByRole('dialog', { name: 'Turn backups off?' }), 'Cancel').click();

      const address = page.getByLabel('Address of the bucket');
      await button(page, 'Change').click();
      await address.fill('http://127.0.0.1:9001/copies');
      await page.getByLabel('Access key').fill(bucketKey.keyId);
      await page.getByLabel('Its secret').fill(bucketKey.secret);
      await button(page, 'Propose this plan').click();
      await approval.getByRole('button', { name: 'Approve', disabled: false }).click();
      await page.getByRole('alert').getByText('The bucket cannot be reached').waitFor();
      await button(page, 'Change').click();
      expect(await address.inputValue()).toBe('http://127.0.0.1:9001/copies');
      expect(page.problems).toEqual([]);
    },
  );

  chapter(
    'a backup that the server took by itself, amid writes, is restored on a new server after the old one is lost',
    async () => {
      const { hallvi, app, place, fresh } = world;
      const first = await app.newest();
      let writing = true;
      const writes = (async () => {
        while (writing) await app.visit('/add');
      })();
      const inserts =
        'until [ -e /tmp/enough ]; do psql -U postgres -qc "INSERT INTO orders DEFAULT VALUES"; sleep 0.1; done';
      const inserting = app.compose(`exec -T db sh -c 'export PGPASSWORD=$POSTGRES_PASSWORD; ${inserts}'`);
      await until(async () => (await orders()).length > 3);
      const atLeast = { orders: (await orders()).length, notes: (await app.notes()).length };

      await place.server.run(`cd ${app.folder}/backups && rm history && echo 0 >due && mv -f due next`);
      await place.server.run(
        `cd ${app.folder}/backups && timeout 200 sh -c 'until grep -qs backup history; do sleep 0.2; done'`,
      );
      writing = false;
      await app.compose('exec -T db touch /tmp/enough');
      await Promise.all([writes, inserting]);
      const written = { orders: await orders(), notes: await app.notes() };
      expect(await place.server.run(`cat ${app.folder}/backups/history`)).toContain('"kind":"backup","ok":true');
      await place.server.destroy();

      place.server = fresh;
      expect(await fresh.run('docker version -f {{.Server.Version}}')).toMatch(/^20\.10/);
      await app.change({ host: fresh.host, permissionMode: 'pi-decides' });
      const request = await app.send('/restore latest');
      await request.until('waiting-for-approval');
      const [approval] = (await ok(hallvi.owner('GET', '/overview'))).applications[0].approvals;
      expect(approval.risks[0].kind).toBe('destroys-data');
      expect(approval.command).toMatch(/compose build.*docker stop.*restore latest$/s);
      await request.approve();
      const { answer } = await completed(request);
      expect(answer).not.toContain(first);

      const restored = { orders: await orders(), notes: await app.notes() };
      for (const name of ['orders', 'notes']) {
        expect(restored[name].length).toBeGreaterThanOrEqual(atLeast[name]);
        expect(restored[name].length).toBeLessThan(written[name].length);
        expect(restored[name]).toEqual(written[name].slice(0, restored[name].length));
      }
      expect(
        await app.compose(`exec -T web sh -c 'stat -c "%u %a" /uploads/*; stat -c %u /uploads; cat /uploads/*'`),
      ).toBe('1000 640\n1000\nphoto');
      const { plan, seen } = await app.backups();
      expect([plan.onThisServer, seen.scheduled, seen.awaitsRestore]).toEqual([true, true, false]);
      expect(answer).toContain(`The data that it replaced is the backup ${await app.newest('safety')}`);
    },
  );
});
