import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { completed, ended, startBackupServer } from '../support/backups.ts';
import { checkScreen, startBrowser } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { startRegistry } from '../support/registry.ts';
import { addRepository } from '../support/releases.ts';
import { scratchFolder } from '../support/scratch.ts';

const login = { user: 'deployer', password: 'pa$$ "w0rd" of \\ours' };

/** Answers with its version, and at /data with what is in its volume. */
const site = (version, more = '') => `FROM local/busybox:1
RUN mkdir -p /www/data && echo -n ${version} >/www/index.html
EXPOSE 8080
STOPSIGNAL SIGKILL
CMD ["httpd", "-f", "-p", "8080", "-h", "/www"]
${more}`;

const database = (version) => `FROM local/postgres:1\nENV BUILD=${version}`;

describeWith(['docker', 'registry', 'browser'], 'Images from a registry', () => {
  const world = shared(async () => {
    const [server, hallvi] = await Promise.all([
      startBackupServer(['local/busybox:1', 'local/postgres:1'], { engine: process.env.ENGINE }),
      startHallvi(),
    ]);
    const [open, closed] = await Promise.all([startRegistry(server, 5_000), startRegistry(server, 5_001, login)]);
    return { server, hallvi, open, closed };
  });

  async function add(fields) {
    const { server, hallvi } = world;
    const app = await hallvi.addApplication({ host: server.host, ...fields });
    const read = (path) => ok(hallvi.owner('GET', app.path + path));
    return {
      ...app,
      read,
      must: async (message) => completed(await app.send(message)),
      failure: async (message) => (await ended(await app.send(message))).failure,
      compose: (args) => server.run(`~/.hallvi/apps/*-${app.id.slice(0, 6)}/compose ${args}`),
      notices: async () => (await app.inspect()).records.map(({ title }) => title).filter((it) => /newer/.test(it)),
      async visit() {
        const { link } = await read('/deployments');
        return (await fetch(link.url, { headers: { connection: 'close' } })).text();
      },
    };
  }

  test('a stock image stays as it is until an update, which takes the image that was approved', async () => {
    const image = `${world.open.address}/site:1`;
    await world.open.publish('site:1', site('one'));
    const app = await add({ image });
    await app.must('/deploy');
    expect((await app.must('/check-images')).answer).toContain(`${image} is up to date.`);
    expect(await app.failure('/update-images')).toContain('No newer image was found');

    await world.open.publish('site:1', site('two'));
    await app.must('/deploy');
    expect(await app.visit()).toBe('one');
    expect((await app.must('/check-images')).result.images).toMatchObject([{ image, status: 'newer' }]);
    expect(await app.notices()).toEqual([`A newer image exists for ${image}`]);

    await app.change({ permissionMode: 'always-ask' });
    const update = await app.send('/update-images');
    await update.until('waiting-for-approval');
    await world.open.publish('site:1', site('three'));
    await update.approve();
    await completed(update);
    await app.change({ permissionMode: 'bypass' });
    expect([await app.visit(), await app.notices()]).toEqual(['two', []]);
    await app.must('/deploy');
    expect(await app.visit()).toBe('two');
    await app.must('/rollback 2');
    expect(await app.visit()).toBe('one');

    await world.open.publish('site:1', site('four', 'CMD ["false"]'));
    expect(await app.failure('/update-images')).toContain('The update with release 5');
    expect(await app.visit()).toBe('one');
    // Only the release that failed had its image.
    const pinned = await world.server.run(`cat ~/.hallvi/apps/*-${app.id.slice(0, 6)}/pinned`);
    expect(pinned.match(/^\d+/gm)).toEqual(['3', '4']);
    const [{ digest }] = (await app.must('/check-images')).result.images;
    await expect(world.server.run(`docker image inspect ${image}@${digest}`)).rejects.toThrow('No such image');
  });

  test('a pasted stack’s database is updated after a backup, and put back by a rollback', async () => {
    const { address, publish } = world.open;
    await publish('wiki:2', site('wiki'));
    await publish('postgres:15', database('first'));
    const app = await add({
      name: 'Wiki',
      compose: `services:
  wiki:
    image: ${address}/wiki:2
    ports: ["80:8080"]
    depends_on: [db]
  db:
    image: ${address}/postgres:15
    environment:
      POSTGRES_PASSWORD: k7-Our-own-pw
    volumes: ["data:/var/lib/postgresql/data"]
volumes:
  data:
`,
    });
    const sql = (text) => app.compose(`exec -T -e PGPASSWORD=k7-Our-own-pw db psql -U postgres -Atc "${text}"`);
    const state = async () => [await app.compose("exec -T db sh -c 'echo $BUILD'"), await sql('TABLE pages')];
    await app.must('/deploy');
    await sql("CREATE TABLE pages AS SELECT 'Tea'");

    await publish('postgres:15', database('second'));
    expect(await app.failure('/update-images')).toMatch(/no backup plan.*postgres:15 --no-backup/);
    await app.change({ permissionMode: 'pi-decides' });
    const unbacked = await app.send('/update-images --no-backup');
    await unbacked.until('waiting-for-approval');
    await unbacked.decline();
    await ended(unbacked);
    await app.change({ permissionMode: 'bypass' });
    await app.must(`/backup plan ${world.server.home}/copies beforeMigrations=false`);
    await app.must('/check-images');
    const backups = async () => (await app.read('/backups')).seen.copies.length;
    const before = await backups();

    const page = await (await startBrowser()).openAsOwner(world.hallvi, `/applications/${app.id}/deployments`);
    await page.getByText('A newer image exists').waitFor();
    await checkScreen(page, 'images-newer');
    await app.change({ permissionMode: 'always-ask' });
    await page.getByRole('button', { name: 'Back up and update' }).click();
    await page.getByText(`${address}/postgres:15@sha256:`).first().waitFor();
    await checkScreen(page, 'images-approval');
    await page.getByRole('button', { name: 'Approve' }).click();
    await page.getByRole('heading', { name: /^Release 2/ }).waitFor({ timeout: 240_000 });
    await expect.poll(async () => (await app.inspect()).main.status, { timeout: 60_000 }).toBe('idle');
    await app.change({ permissionMode: 'bypass' });

    expect(await state()).toEqual(['second', 'Tea']);
    const { steps } = await app.read(`/deployments/${(await app.read('/deployments')).current.id}`);
    expect(steps.map(({ name }) => name).join()).toMatch(/Back up,.*Start the services/);
    await app.must('/backup');
    expect(await backups()).toBe(before + 2);
    expect((await app.must('/check-images')).answer).not.toContain('newer');
    await app.must('/rollback');
    expect(await state()).toEqual(['first', 'Tea']);
  });

  test('a repository’s moved tag is noticed unasked, and its update outlasts the next commit', async () => {
    const preload = join(scratchFolder(), 'hurry.cjs');
    writeFileSync(
      preload,
      'const set = setTimeout; setTimeout = (run, ms, ...more) => set(run, ms === 600_000 ? 1_000 : ms, ...more);',
    );
    const hallvi = await startHallvi({ env: { NODE_OPTIONS: `--require ${preload}` } });
    const { address, publish } = world.open;
    await publish('helper:1', site('old'));
    await world.server.run(`docker pull ${address}/helper:1`);
    await publish('helper:1', site('new'));
    const app = await addRepository(
      { hallvi, server: world.server },
      {
        Dockerfile: site('v1'),
        'compose.yaml': JSON.stringify({
          services: { web: { build: '.', ports: ['80:8080'] }, helper: { image: `${address}/helper:1` } },
        }),
      },
    );
    const versions = async () => [await app.visit(), await app.compose('exec -T helper cat /www/index.html')];
    await app.must('/deploy');
    const titles = async () => (await app.inspect()).records.map(({ title }) => title);
    await expect.poll(titles, { timeout: 60_000 }).toContain(`A newer image exists for ${address}/helper:1`);

    app.repository.commit({ Dockerfile: site('v2') });
    await app.must('/update-images');
    expect(await versions()).toEqual(['v1', 'new']);
    await app.must('/deploy');
    expect(await versions()).toEqual(['v2', 'new']);
    await ok(hallvi.owner('DELETE', app.path));
  });

  test('a private image needs its login, which only that application has, and no container or log shows', async () => {
    const { address, publish } = world.closed;
    await publish('shop:main', site('one'));
    const app = await add({ image: `${address}/shop:main` });
    const signIn = (password) =>
      ok(world.hallvi.owner('POST', `${app.path}/registries`, { ...login, registry: `https://${address}/`, password }));
    expect(await app.failure('/deploy')).toContain("add its registry's login");
    await signIn('not-the-password');
    expect(await app.failure('/deploy')).toContain(`deployer could not sign in to ${address}`);
    await signIn(login.password);
    const { evidence } = await app.must('/deploy');
    expect(await app.visit()).toBe('one');
    const shown = JSON.stringify([await app.execution(evidence[0].executionId), await app.compose('exec -T web env')]);
    expect(shown).not.toContain('w0rd');
    await expect(world.server.run(`docker pull ${address}/shop:main`)).rejects.toThrow('no basic auth credentials');

    await publish('shop:main', site('two'));
    await app.must('/update-images');
    expect(await app.visit()).toBe('two');

    await publish('base:1', site('base'));
    const files = [{ path: 'Dockerfile', content: `FROM ${address}/base:1\nRUN echo -n built >/www/index.html\n` }];
    const { recipe } = await app.read('/deployments');
    await ok(world.hallvi.owner('PUT', `${app.path}/recipe`, { files }));
    await app.must('/deploy');
    expect(await app.visit()).toBe('built');

    await app.must(`/deploy ${(await app.read('/deployments')).history[1].commit.slice(0, 7)}`);
    expect(await app.visit()).toBe('two');
    expect((await app.read('/deployments')).recipe).not.toEqual(recipe);
    await ok(world.hallvi.owner('DELETE', `${app.path}/registries/${encodeURIComponent(address)}`));
    expect(await app.failure('/check-images')).toMatch(/could not be checked.*check its login/);
  });
});
