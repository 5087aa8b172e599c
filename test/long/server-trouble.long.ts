import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { button, link, region, startOwner } from '../renderer/owner.ts';
import { checkScreen } from '../support/browser.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { ok } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { addShop, dockerfile } from '../support/releases.ts';
import { startSshServer } from '../support/ssh-server.ts';
import { watched } from '../support/watching.ts';

async function startShop() {
  const [server, { hallvi, open }] = await Promise.all([startDockerServer({ images: ['local/node:1'] }), startOwner()]);
  const shop = await addShop({ hallvi, server }, {}, { checkIntervalSeconds: 86_400 });
  await shop.must('/deploy');
  return { server, hallvi, open, shop: watched(hallvi, shop) };
}

describeWith(['browser', 'docker'], 'The screens, while a server is in trouble', () => {
  test('a deployment says that its server has stopped answering, and finishes once it is back', async () => {
    const { server, open, shop } = await startShop();
    const slowStep = 'RUN ["node", "-e", "console.log(6 * 7000); setTimeout(() => {}, 15000)"]\n';
    shop.repository.commit({ version: 'v2', Dockerfile: dockerfile + slowStep });
    const page = await open(`${shop.path}/deployments`);
    page.setDefaultTimeout(90_000);
    await button(page, 'Deploy').click();
    const releases = region(page, 'Releases');
    await releases.getByText('42000').waitFor();

    server.offline = true;
    server.cutConnections();
    const notice = releases.getByText('The server has stopped answering');
    await notice.waitFor();
    await checkScreen(page, 'deployments-server-lost');

    server.offline = false;
    await region(page, 'Running release').getByText('Release 2').waitFor();
    expect([await notice.count(), await shop.visit()]).toEqual([0, 'v2']);
  });

  test('Servers shows nothing green while Docker does not answer', async () => {
    const { server, hallvi, open, shop } = await startShop();
    await ok(hallvi.owner('POST', '/servers', { name: 'attic', host: server.host }));
    await shop.must('/check');
    const page = await open('/servers');
    const card = page.getByRole('listitem', { name: 'attic' });
    await card.getByText('Answers', { exact: true }).waitFor();

    await server.run('mv /run/docker.sock /run/docker.away', { asRoot: true });
    await link(page, 'Home').click();
    await link(page, 'Servers').click();
    await card.getByText('Docker does not answer', { exact: true }).waitFor();
    expect(await card.locator('.status.good').count()).toBe(0);
    await expect.poll(shop.condition).toMatchObject({ tone: 'warn' });
    await checkScreen(page, 'servers-without-docker');
  });

  test('Servers says when Docker’s disk is full, wherever Docker keeps its data', async () => {
    const [server, { hallvi, open }] = await Promise.all([startDockerServer(), startOwner()]);
    await ok(hallvi.owner('POST', '/servers', { name: 'attic', host: server.host }));
    const page = await open('/servers');
    const card = page.getByRole('listitem', { name: 'attic' });
    await card.getByText('Answers', { exact: true }).waitFor();

    const data = await server.run('docker info --format "{{.DockerRootDir}}"');
    expect(data).not.toBe('/var/lib/docker');
    const fill = `mount -t tmpfs -o size=1m tmpfs ${data} && head -c 1048576 /dev/zero >${data}/filler`;
    await server.run(fill, { asRoot: true });
    await link(page, 'Home').click();
    await link(page, 'Servers').click();
    await card.getByText('Its disk is full', { exact: true }).waitFor();
    expect(await card.locator('.status.good').count()).toBe(0);
  });

  test('a full disk has not recovered because Docker has stopped', async () => {
    const { server, shop } = await startShop();
    const data = await server.run('docker info --format "{{.DockerRootDir}}"');
    await server.run(`mount -t tmpfs -o size=1m tmpfs ${data} && head -c 1048576 /dev/zero >${data}/filler`, {
      asRoot: true,
    });
    await shop.check(3);
    await server.run('mv /run/docker.sock /run/docker.away', { asRoot: true });
    await shop.check();
    expect((await shop.findings()).disk.status).toBe('unknown');
    expect((await shop.health()).incidents.find(({ kind }) => kind === 'disk').endedAt).toBeNull();
  });

  test('Docker’s data behind a folder that only root may enter is measured by its disk, or said to be unreadable', async () => {
    const [server, { hallvi, open }] = await Promise.all([startDockerServer(), startOwner()]);
    const [file, data] = [`${server.folder}/daemon.json`, `${server.folder}/locked/docker`];
    mkdirSync(data, { recursive: true });
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), 'data-root': data }));
    await server.reboot();
    await server.run(`chmod 700 ${server.folder}/locked`, { asRoot: true });
    await ok(hallvi.owner('POST', '/servers', { name: 'attic', host: server.host }));
    const page = await open('/servers');
    await page.getByText('Answers', { exact: true }).waitFor();

    await server.run(`mount -t tmpfs -o size=1m tmpfs ${data}`, { asRoot: true });
    await link(page, 'Home').click();
    await link(page, 'Servers').click();
    await page.getByText('Its disk cannot be read', { exact: true }).waitFor();
  });

  test('Servers can try a refused sign-in again', async () => {
    const [server, { hallvi, open }] = await Promise.all([startSshServer(), startOwner()]);
    const key = `${server.host.identityFile}.pub`;
    renameSync(key, `${key}.away`);
    await ok(hallvi.owner('POST', '/servers', { name: 'attic', host: server.host }));
    const page = await open('/servers');
    await button(page, 'Try again').click();
    await page.getByText('Hallvi waits before it signs in again').waitFor();
    await checkScreen(page, 'servers-refused');
    renameSync(`${key}.away`, key);
    await button(page, 'Try again').click();
    await page.getByText('Answers', { exact: true }).waitFor();
  });

  test.each(['its private link', 'an open terminal'])(
    'a new application is not green once %s finds its server lost',
    async (finder) => {
      const { server, open, shop } = await startShop();
      const page = await open(`${shop.path}/terminal`);
      if (finder === 'an open terminal') {
        await button(page, 'Open a shell').click();
        await page.getByText('Connected', { exact: true }).waitFor();
      } else await page.close();
      expect((await shop.condition()).tone).toBe('live');
      const { address } = await shop.item();
      server.offline = true;
      server.cutConnections();
      if (finder === 'its private link') await expect.poll(async () => (await fetch(address)).status).toBe(502);
      await expect.poll(shop.condition).toMatchObject({ text: expect.stringContaining('Unconfirmed') });
    },
  );
});
