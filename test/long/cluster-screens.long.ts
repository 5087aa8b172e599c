import { once } from 'node:events';
import { expect, test } from 'vitest';
import { button, goTo, link, region, startOwner } from '../renderer/owner.ts';
import { checkScreen } from '../support/browser.ts';
import { startPrivateNetwork } from '../support/cluster.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { describeWith } from '../support/needs.ts';
import { addRepository } from '../support/releases.ts';

const files = {
  Dockerfile: `FROM local/busybox:1
COPY index.html /www/
EXPOSE 3000
STOPSIGNAL SIGKILL
CMD echo "Listening on 3000"; exec httpd -f -p 3000 -h /www
`,
  'compose.yaml': `services:
  web:
    build: .
    restart: unless-stopped
    ports: ['3000:3000']
    depends_on:
      migrate: { condition: service_completed_successfully }
  migrate:
    image: local/busybox:1
    command: 'true'
`,
  'index.html': 'v1',
};

describeWith(['browser', 'docker'], 'The screens of a cluster', () => {
  test('take the owner from one server to two, through the loss of each, and to recovery', async () => {
    const [{ hallvi, open }, first, second] = await Promise.all([
      startOwner(),
      startDockerServer(),
      startDockerServer(),
    ]);
    const network = await startPrivateNetwork();
    await network.plugIn(first, '192.168.77.1');
    await network.plugIn(second, '192.168.77.2');
    const shop = await addRepository({ hallvi, server: first }, files, { name: 'Shop' });
    const [page] = await Promise.all([open('/servers'), shop.must('/deploy')]);
    await shop.change({ permissionMode: 'always-ask' });
    page.setDefaultTimeout(90_000);
    const [dialog, cluster] = [page.getByRole('dialog'), region(page, 'Cluster')];
    const row = (name) => page.getByRole('listitem', { name, exact: true });
    const field = (name) => dialog.getByLabel(name, { exact: true });
    const go = (path) => page.goto(hallvi.url + path);
    async function approve() {
      await button(region(page, 'Approval'), 'Approve').click();
      await region(page, 'Approval').waitFor({ state: 'detached' });
    }
    async function checkAtEachWidth(name) {
      const usual = page.viewportSize();
      await page.setViewportSize({ width: 390, height: 1_100 });
      await checkScreen(page, `cluster-${name}-phone`);
      const spilling = (all) => all.filter((each) => each.scrollWidth > each.clientWidth).length;
      expect(await page.locator('main, .page, dialog').evaluateAll(spilling)).toBe(0);
      await page.setViewportSize(usual);
      await checkScreen(page, `cluster-${name}`);
    }
    async function choose(opener, submit, server) {
      await button(cluster, opener).click();
      await field('Server').selectOption(server);
      await checkScreen(page, `cluster-dialog-${submit.split(' ')[0].toLowerCase()}`);
      await button(dialog, submit).click();
    }

    // A server that no application uses is stored, at first with a private address that it does not have.
    await page.getByRole('button', { name: /^Edit/ }).click();
    await field('Name').fill('first');
    await button(dialog, 'Save').click();
    await button(page, 'Add a server…').click();
    const { address, user, port, identityFile } = second.host;
    const typed = { Name: 'second', Address: address, User: user, Port: String(port), 'Key file': identityFile };
    for (const [name, value] of Object.entries({ ...typed, 'Private address': 'lan' })) await field(name).fill(value);
    await button(dialog, 'Connect').click();
    await button(dialog, 'Trust this key and add server').click();
    await dialog.getByText('Give the private address as an IP address').waitFor();
    await checkAtEachWidth('add-server');
    await field('Private address').fill('192.168.77.9');
    await button(dialog, 'Trust this key and add server').click();
    await row('second').getByText('Private address 192.168.77.9').waitFor();
    await row('second').getByText('No application').waitFor();

    await go(`${shop.path}/settings/server`);
    await cluster.getByText('It runs on one server').waitFor();
    expect(await button(cluster, 'Recover…').count()).toBe(0);
    await choose('Add to cluster…', 'Add to cluster', 'second');
    await dialog.getByText('second has no interface with its private address').waitFor();
    await link(dialog, 'Servers').click();
    await button(page, 'Edit second').click();
    await field('Private address').fill('192.168.77.2');
    await button(dialog, 'Save').click();
    await page.getByText('Private address 192.168.77.2').waitFor();

    await go(`${shop.path}/settings/server`);
    await choose('Add to cluster…', 'Add to cluster', 'second');
    await approve();
    await row('second').getByText('Ready').waitFor();
    await row('first').getByText('192.168.77.1 · Has the data and the address').waitFor();
    expect(await button(cluster, 'Remove first').count()).toBe(0);

    // With no replica there, it can leave and join again.
    await button(cluster, 'Remove second').click();
    await button(dialog, 'Remove from cluster').click();
    await approve();
    await cluster.getByText('It runs on one server').waitFor();
    expect(await second.run('docker info -f {{.Swarm.LocalNodeState}}')).toBe('inactive');
    await choose('Add to cluster…', 'Add to cluster', 'second');
    await approve();
    await row('second').getByText('Ready').waitFor();

    await go('/servers');
    await page.getByText('In the cluster of first').waitFor();
    expect(await button(page, 'Forget second').count()).toBe(0);
    await checkAtEachWidth('settings');

    await go(`${shop.path}/overview`);
    await button(page, 'Scale web').click();
    expect(await row('migrate').getByText('Runs once a release').count()).toBe(1);
    expect(await button(page, 'Scale migrate').count()).toBe(0);
    await field('Replicas').fill('2');
    await checkScreen(page, 'cluster-dialog-scale');
    await button(dialog, 'Scale').click();
    await approve();
    const replica = (server) =>
      row('web')
        .getByRole('definition')
        .filter({ hasText: `On ${server}` });
    for (const server of ['first', 'second']) await replica(server).getByText('Running').waitFor();
    await page.locator('.page .status.busy').waitFor({ state: 'detached' });
    await replica('second').getByText('0 restarts').waitFor();
    await checkAtEachWidth('services');

    await link(page, 'Logs').click();
    for (const server of ['first', 'second']) await page.getByRole('log').getByText(`web@${server}`).first().waitFor();
    await checkAtEachWidth('logs');

    await goTo(page, 'Server');
    await row('second').getByText('web × 1').waitFor();
    await cluster.getByText('Losing first is an outage').waitFor();
    await checkAtEachWidth('server');
    await button(cluster, 'Remove second').click();
    await button(dialog, 'Remove from cluster').click();
    await dialog.getByText('/scale each service to 1').waitFor();
    await button(dialog, 'Cancel').click();

    const setPrivateLink = (state) => once(second.spawnBeside(['ip', 'link', 'set', 'eth1', state]), 'exit');
    async function reconnect() {
      await setPrivateLink('up');
      await expect.poll(() => row('second').textContent(), { timeout: 90_000 }).toContain('Ready');
    }
    await setPrivateLink('down');
    await row('second').getByText('Down').waitFor();
    await row('first').getByText('Ready').waitFor();
    await reconnect();

    // With two managers, the loss of one is the loss of the quorum.
    await first.run('docker node promote $(docker node ls -q -f role=worker)');
    await row('second').getByText('Manager').waitFor();
    await setPrivateLink('down');
    await cluster.getByText('The cluster has lost its quorum').waitFor();
    expect(await cluster.locator('.status.good').count()).toBe(0);
    expect(await button(cluster, 'Recover…').count()).toBe(0);
    await checkScreen(page, 'cluster-no-quorum');
    await link(page, 'Overview').click();
    await row('web').getByText('Unknown: its cluster does not say').waitFor();
    expect(await button(page, 'Scale web').count()).toBe(0);
    await checkAtEachWidth('services-unknown');
    await goTo(page, 'Server');
    await reconnect();

    await first.destroy();
    await row('first').getByText('No answer').waitFor();
    await row('second').getByText('Unknown').waitFor();
    await page.getByRole('list', { name: 'Server checks' }).waitFor({ state: 'detached' });
    await checkAtEachWidth('lost');
    await shop.change({ permissionMode: 'bypass' });
    await choose('Recover…', 'Recover', 'second');
    const lastWords = async () => (await page.locator('main').innerText()).slice(-1_500);
    await expect.poll(lastWords, { timeout: 150_000, interval: 1_000 }).toContain('It runs on second');
    expect(await shop.visit()).toBe('v1');
    expect(page.problems).toEqual([]);
  }, 900_000);
});
