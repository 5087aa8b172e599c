import { expect, test } from 'vitest';
import { button, link, region, startOwner } from '../renderer/owner.ts';
import { checkScreen } from '../support/browser.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { ok } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { addShop, dockerfile } from '../support/releases.ts';

async function startShop() {
  const [server, { hallvi, open }] = await Promise.all([startDockerServer({ images: ['local/node:1'] }), startOwner()]);
  const shop = await addShop({ hallvi, server });
  await shop.must('/deploy');
  return { server, hallvi, open, shop };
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
});
