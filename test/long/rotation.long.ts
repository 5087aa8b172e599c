import { expect, test } from 'vitest';
import { completed, ended } from '../support/backups.ts';
import { checkScreen, startBrowser } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { startVisitors } from '../support/releases.ts';
import { addDatabaseUser, firstPassword, onPostgres } from '../support/rotation.ts';
import { filesHolding } from '../support/scratch.ts';
import { story } from '../support/story.ts';

const awkward = `it's "a" \\ $x; --é`;
const press = (within, name) => within.getByRole('button', { name, exact: true }).click();
const accepted = (request) =>
  expect
    .poll(async () => (await request.read()).evidence.at(-1)?.output, { timeout: 280_000 })
    .toContain('accepts the new');

async function startWorld(stack) {
  const [hallvi, server] = await Promise.all([
    startHallvi(),
    startDockerServer({ images: ['local/node:1', ...stack.clients] }),
  ]);
  return { hallvi, server, app: await addDatabaseUser({ hallvi, server }, stack) };
}

describeWith(['docker', 'postgres', 'browser'], 'PostgreSQL’s password', () => {
  const world = shared(() => startWorld(onPostgres));
  const chapter = story(600_000);
  const signsIn = (password) =>
    world.server
      .run(`${world.app.folder}/compose exec -T -e 'PGPASSWORD=${password}' db psql -U postgres -Atc 'SELECT 1'`)
      .then(Boolean, () => false);

  chapter('reaches neither an answer nor the store through Compose, Docker or the secrets file', async () => {
    const { app, hallvi } = world;
    await app.putSecret('NOTE', 'QZ$QZ&QZ"QZ\\QZ');
    await app.must('/restart');
    const commands =
      './compose config; ./compose config --format json; cat starts/*/secrets.env; docker inspect $(./compose ps -q)';
    const { evidence } = await app.must(`/run cd ${app.folder}; { ${commands}; } | grep -E 'NOTE|SMTP'`);
    expect(evidence[0].output.match(/redacted NOTE/g)).toHaveLength(4);
    expect(evidence[0].output).not.toMatch(/QZ|first/);
    expect(['QZ$', 'QZ\\', 'first/pa'].flatMap((part) => filesHolding(hallvi.stateDir, part))).toEqual([]);
  });

  chapter('once replaced, warns, and no release takes it until it is rotated from the screen', async () => {
    const { app, hallvi } = world;
    const { warnings } = await ok(hallvi.owner('POST', `${app.path}/secrets/import`, { text: 'DB_PASSWORD=imported' }));
    expect(warnings).toEqual([expect.stringContaining('/rotate DB_PASSWORD')]);
    expect(await app.putSecret('SMTP_PASSWORD', 'another-for-mail')).toEqual({});
    for (const message of ['/restart', '/deploy'])
      expect((await app.outcome(message)).failure).toMatch(/db refuses the new password.*\/rotate DB_PASSWORD/);
    expect(await app.query()).toBe('one order');

    await app.change({ name: 'Shop', permissionMode: 'pi-decides' });
    const page = await (await startBrowser()).openAsOwner(hallvi, `${app.path}/secrets`);
    await page.getByText('latest change to DB_PASSWORD, SMTP_PASSWORD').waitFor();
    await press(page, 'Replace DB_PASSWORD');
    await page.getByRole('dialog').getByText('is the password of db').waitFor();
    await page.getByRole('dialog').getByLabel('DB_PASSWORD').fill(awkward);
    await checkScreen(page, 'secrets-replace-password');
    await press(page, 'Replace value');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await checkScreen(page, 'secrets-outdated');
    await press(page, 'Rotate DB_PASSWORD now');
    await checkScreen(page, 'secrets-rotate');
    await press(page, 'Rotate password');
    await page.getByText('The value that is stored as DB_PASSWORD').waitFor();
    await checkScreen(page, 'approval-rotate');
    const [approval] = (await ok(hallvi.owner('GET', '/overview'))).applications[0].approvals;
    expect(JSON.stringify(approval)).not.toMatch(/first\/pa|--é/);
    await ok(app.decide(approval.executionId, { approved: true }));
    await expect
      .poll(async () => (await app.execution(approval.executionId)).status, { timeout: 280_000 })
      .toBe('succeeded');
    await app.change({ permissionMode: 'bypass' });

    expect([await app.query(), await app.secret(), await signsIn(firstPassword)]).toEqual([
      'one order',
      awkward,
      false,
    ]);
    expect((await app.read('/secrets-in-use')).outdated).toEqual([]);
  });

  chapter(
    'is put back in both when the application fails with the new one, and is in no log or command line',
    async () => {
      const { app, server } = world;
      await app.saveRecipe({ healthSeconds: 25 });
      await app.must('/deploy');
      const address = await app.secret('DATABASE_URL');
      await app.putSecret('DB_PASSWORD', 'bad-for-the-application');
      const visitors = await startVisitors((await app.item()).address, 2);
      const since = Math.floor(Date.now() / 1_000);
      await server.run(`nohup ${app.folder}/compose logs -f db >db.log 2>&1 &
      nohup docker events --filter event=exec_create --since ${since} >execs.log 2>&1 &`);

      const { status, failure } = await app.outcome('/rotate DB_PASSWORD');
      expect([status, failure]).toEqual(['failed', expect.stringContaining('signed in to db with the old one')]);
      expect(await visitors.stop()).toEqual({ failures: [], versions: ['one order'] });
      expect([await app.secret('DATABASE_URL'), await signsIn('bad-for-the-application')]).toEqual([address, false]);
      const traces = await server.run(`cat db.log execs.log; ${app.folder}/compose logs db`);
      expect(traces).toMatch(/statement: SET log_statement[\s\S]*exec_create/);
      expect(traces).not.toMatch(/bad-for|--é/);
    },
  );

  chapter('is put back after Stop, and after a power cut', async () => {
    const { app, server } = world;
    for (const interrupt of [() => app.stop(), () => server.reboot()]) {
      const request = await app.send('/rotate DB_PASSWORD');
      await accepted(request);
      await interrupt();
      expect(JSON.stringify(await ended(request))).toContain('signed in to db with the old one');
      expect([await app.query(), await signsIn('bad-for-the-application')]).toEqual(['one order', false]);
    }
  });

  chapter('is put back in the secrets too, after a Stop that had to wait for the server', async () => {
    const { app, server } = world;
    const address = await app.secret('DATABASE_URL');
    const request = await app.send('/rotate DB_PASSWORD');
    await accepted(request);
    server.offline = true;
    server.cutConnections();
    await app.stop();
    await ended(request);
    expect(await app.secret('DATABASE_URL')).not.toBe(address);
    server.offline = false;
    await expect.poll(() => app.secret('DATABASE_URL'), { timeout: 180_000, interval: 500 }).toBe(address);
    expect([await app.query(), await signsIn('bad-for-the-application')]).toEqual(['one order', false]);
  });

  chapter('is put back even if the database is stopped before Hallvi can ask it', async () => {
    const { app, server } = world;
    const address = await app.secret('DATABASE_URL');
    const request = await app.send('/rotate DB_PASSWORD');
    await accepted(request);
    server.offline = true;
    server.cutConnections();
    await app.stop();
    await ended(request);
    const exitCode = () => server.run('cat ~/.hallvi/jobs/*/exit 2>&1 || true');
    await expect.poll(exitCode, { timeout: 300_000, interval: 500 }).toBe('1');
    server.offline = false;
    await app.must('/down');
    await expect.poll(() => app.secret('DATABASE_URL'), { timeout: 120_000, interval: 500 }).toBe(address);
    expect((await app.deployments()).history[0].status).toBe('failed');
    await app.must('/up');
    expect(await app.query()).toBe('one order');
  });

  chapter('that was changed by hand is released, and one that only an earlier value opens is repaired', async () => {
    const { app } = world;
    const alter = (from, to) =>
      app.compose(`exec -T -e PGPASSWORD=${from} db psql -U postgres -c "ALTER ROLE postgres PASSWORD '${to}'"`);
    await app.putSecret('DB_PASSWORD', awkward);
    await app.must('/rotate DB_PASSWORD');
    await alter(await app.secret(), 'changed-by-hand');
    await app.putSecret('DB_PASSWORD', 'changed-by-hand');
    await app.putSecret('DATABASE_URL', 'postgres://postgres:mistyped@db/postgres');
    expect((await app.outcome('/restart')).failure).toContain('db refuses the password in DATABASE_URL');
    await app.putSecret('DATABASE_URL', 'postgres://postgres:changed-by-hand@db/postgres');
    await app.must('/restart');
    expect(await app.query()).toBe('one order');

    await alter('changed-by-hand', 'known-to-nobody');
    expect((await app.outcome('/rotate DB_PASSWORD')).failure).toContain('accepts neither');
    await alter('known-to-nobody', 'imported');
    await app.must('/rotate DB_PASSWORD');
    expect([await app.query(), await app.secret()]).toEqual(['one order', 'changed-by-hand']);
  });

  chapter('is left alone when the Compose file has it written in, or another secret is named', async () => {
    const { app } = world;
    expect((await app.outcome('/rotate QUERY')).failure).toContain('These can be rotated: DB_PASSWORD.');
    const written = 'environment: { REPORTS: "postgres://postgres:changed-by-hand@db" }, ports';
    app.repository.commit({ 'compose.yaml': onPostgres.compose.replace('ports', written) });
    await app.must('/deploy');
    expect((await app.outcome('/rotate DB_PASSWORD')).failure).toContain('REPORTS of web would keep the old password');
    expect([await app.query(), await app.secret()]).toEqual(['one order', 'changed-by-hand']);
  });

  chapter('is changed to the end though Hallvi is killed', async () => {
    const { app, hallvi } = world;
    app.repository.commit({ 'compose.yaml': onPostgres.compose });
    await app.must('/deploy');
    const request = await app.send('/rotate DB_PASSWORD');
    await request.printed('Holding requests');
    await hallvi.restart();
    await app.continue();
    await completed(request);
    expect([await app.query(), await signsIn(await app.secret())]).toEqual(['one order', true]);
    expect(await app.secret()).toHaveLength(64);
  });
});

describeWith(['docker', 'postgres'], 'a backup tool built on the database’s image', () => {
  test('gets the new password, and visitors do not wait for the port that it never opens', async () => {
    const tool = `  dumps:
    image: local/postgres:1
    command: [sh, -c, 'trap exit TERM; while :; do sleep 1; done']
    environment: { PGHOST: db, PGUSER: postgres, PGPASSWORD: "\${DB_PASSWORD}" }
`;
    const { app } = await startWorld(onPostgres);
    app.repository.commit({ 'compose.yaml': onPostgres.compose.replace('  db:\n', `${tool}  db:\n`) });
    await app.saveRecipe({ healthSeconds: 20 });
    await app.must('/deploy');
    // Longer than this test waits for a request.
    await app.saveRecipe({ healthSeconds: 600 });
    await app.must('/deploy');
    await app.must('/rotate DB_PASSWORD');
    expect(await app.compose("exec -T dumps psql -w -Atc 'TABLE orders'")).toBe('one order');
  });
});

/** One secret opens both, and the database reads it from a file. The application has an account of its own there. */
const onMariaDbAndRedis = {
  clients: ['local/mariadb:1', 'local/redis:1'],
  compose: `services:
  web: { build: ., ports: ["80:3000"], depends_on: [db, cache] }
  db:
    image: local/mariadb:1
    environment:
      MARIADB_ROOT_PASSWORD_FILE: /run/secrets/root-password
      MARIADB_DATABASE: shop
      MARIADB_USER: shop
      MARIADB_PASSWORD: \${DB_PASSWORD}
    secrets: [root-password]
  cache:
    image: local/redis:1
    command: [redis-server, --port, "6380", --requirepass, "\${DB_PASSWORD}"]
secrets: { root-password: { file: ./not-committed } }
`,
  secrets: {
    ROOT_PASSWORD: 'the-root-password',
    QUERY: `MYSQL_PWD=$DB_PASSWORD mariadb -h db -u shop -Ne 'SELECT note FROM shop.orders' &&
      REDISCLI_AUTH=$DB_PASSWORD redis-cli -e -h cache -p 6380 get basket`,
  },
};

describeWith(['docker', 'mariadb', 'redis'], 'the passwords of MariaDB and Redis', () => {
  const world = shared(async () => {
    const started = await startWorld(onMariaDbAndRedis);
    await started.app.compose(`exec -T db mariadb -pthe-root-password <<'SQL'
      CREATE TABLE shop.orders AS SELECT 'one order' AS note;
      CREATE USER IF NOT EXISTS shop IDENTIFIED BY '${firstPassword}', root IDENTIFIED BY 'the-root-password';
      GRANT ALL ON shop.* TO shop, root;
      DELETE FROM mysql.global_priv WHERE user = ''; FLUSH PRIVILEGES;\nSQL`);
    await started.app.compose(`exec -T -e 'REDISCLI_AUTH=${firstPassword}' cache redis-cli -p 6380 set basket full`);
    return started;
  });
  const chapter = story(600_000);

  chapter('change together, and keep their data', async () => {
    const { app } = world;
    await app.putSecret('DB_PASSWORD', awkward);
    const visitors = await startVisitors((await app.item()).address, 2);
    expect((await app.must('/rotate DB_PASSWORD')).result.services.sort()).toEqual(['cache', 'db']);
    expect(await visitors.stop()).toEqual({ failures: [], versions: ['one order\nfull'] });
    expect(await app.query()).toBe('one order\nfull');
  });

  chapter('root’s changes inside the container and on the network', async () => {
    const { app } = world;
    await app.must('/rotate ROOT_PASSWORD');
    const password = await app.secret('ROOT_PASSWORD');
    const who = (service, flags) =>
      app.compose(`exec -T ${service} mariadb -u root ${flags} -Ne 'SELECT CURRENT_USER()'`);
    expect([await who('db', `-p${password}`), await who('web', `-h db -p${password}`)]).toEqual([
      'root@localhost',
      'root@%',
    ]);
    await expect(who('web', '-h db -pthe-root-password')).rejects.toThrow('Access denied');
  });

  chapter('are both put back when the application fails', async () => {
    const { app } = world;
    await app.saveRecipe({ healthSeconds: 25 });
    await app.must('/deploy');
    await app.putSecret('DB_PASSWORD', 'bad-for-the-application');
    expect((await app.outcome('/rotate DB_PASSWORD')).failure).toContain('with the old one');
    expect(await app.query()).toBe('one order\nfull');
  });
});
