import { expect, test } from 'vitest';
import { button, isOnShow, link, region, startOwner } from '../renderer/owner.ts';
import { checkScreen } from '../support/browser.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { ok } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { addShop } from '../support/releases.ts';

const compose = `services:
  site: { build: ., ports: ["80:3000"] }
  api: { build: ., ports: ["9000:3000"], volumes: ["./uploads:/uploads"] }`;

describeWith(['browser', 'docker'], 'Deployments and Services', () => {
  test('take the owner from an unclear recipe through a release, a failure and a rollback', async () => {
    const server = await startDockerServer({ images: ['local/node:1'] });
    const { hallvi, open } = await startOwner();
    const shop = await addShop(
      { hallvi, server },
      { 'compose.yaml': compose },
      { name: 'Shop', permissionMode: 'always-ask' },
    );
    const page = await open(`${shop.path}/deployments`);
    page.setDefaultTimeout(45_000);
    await page.getByText('Nothing has been deployed yet').waitFor();
    await button(page, 'Deploy').click();
    await page.getByRole('alert').getByText('answers visitors: site, api').waitFor();
    await checkScreen(page, 'deployments-empty');

    await button(page, 'Recipe').click();
    await page.getByLabel('Web service').fill('site');
    await page.getByLabel('Its port in the container').fill('three');
    await button(page, 'Save').click();
    await page.getByRole('dialog').getByText('“Its port in the container” is not valid').waitFor();
    await checkScreen(page, 'deployments-recipe');
    await page.getByLabel('Its port in the container').fill('');
    await button(page, 'Save').click();

    await button(page, 'Deploy').click();
    const approval = region(page, 'Approval');
    await approval.getByText(shop.repository.first).waitFor();
    await checkScreen(page, 'deployments-approval');
    await approval.getByText('docker builder prune').waitFor();
    await button(approval, 'Approve').click();
    const running = region(page, 'Running release');
    await running.getByText('Release 1: Start').waitFor();
    await link(running, (await shop.item()).address).waitFor();

    await shop.change({ permissionMode: 'bypass' });
    shop.repository.commit({ version: 'v2' }, 'Show <b>prices</b> with tax');
    await shop.must('/deploy');
    shop.repository.commit({ version: 'crashes' }, 'Cache the basket');
    await button(page, 'Deploy').click();
    const failed = region(page, 'Releases').locator('.deployment', { hasText: 'Cache the basket' });
    await failed.getByText('Failed', { exact: true }).waitFor();
    await failed.getByText('The cache is not configured').waitFor();
    await running.getByText('Release 2: Show <b>prices</b> with tax').waitFor();
    await failed.scrollIntoViewIfNeeded();
    await checkScreen(page, 'deployments-failed');

    const needs = async () => (await ok(hallvi.owner('GET', '/overview'))).applications[0].troubles;
    expect(await needs()).toMatchObject([{ kind: 'deployment', tone: 'warning', screen: 'deployments' }]);

    await shop.change({ permissionMode: 'always-ask' });
    const first = region(page, 'Releases').locator('.deployment', { hasText: 'Start' }).last();
    // It is still open if it was first drawn while under way.
    if ((await first.getAttribute('open')) === null) await first.locator('summary').first().click();
    await button(first, 'Roll back to release 1').click();
    await page.getByRole('dialog').getByText('Migrations are not undone').waitFor();
    await button(page.getByRole('dialog'), 'Roll back').click();
    await approval.getByText('release 2').first().waitFor();
    await expect.poll(() => isOnShow(approval.getByText('Migrations are not undone').first())).toBe(true);
    await checkScreen(page, 'rollback-approval');
    await button(approval, 'Approve').click();
    await running.getByText('Release 1: Start').waitFor();
    await expect.poll(needs).toEqual([]);
    await ok(hallvi.owner('PATCH', `${shop.path}/deployment-settings`, { mode: 'automatic' }));
    const automatic = region(page, 'Automatic deployment');
    await automatic.getByText('It was rolled back to release 1').waitFor();
    expect(await automatic.getByText('Held up').count()).toBe(0);
    expect(await shop.visit()).toBe('v1');
    await failed.locator('summary').first().click();
    await checkScreen(page, 'deployments');

    const live = region(page, 'Releases').getByText('Live', { exact: true });
    await live.waitFor();

    // The owner has left for a screen that shows no approvals by the time this one is ready.
    const left = Promise.withResolvers();
    await page.route('**/*', (route) =>
      (route.request().method() === 'POST' ? left.promise : Promise.resolve()).then(() => route.continue()),
    );
    await button(running, 'Restart').click();
    await link(page, 'History').click();
    left.resolve();
    await page
      .getByRole('dialog')
      .getByRole('heading', { name: /^Restart release 1/ })
      .waitFor();
    await checkScreen(page, 'requested-approval');
    await button(approval, 'Decline').click();
    await link(page, 'Deployments').click();

    await shop.change({ permissionMode: 'bypass' });
    await shop.must('/down');
    await region(page, 'Releases').getByText('Stopped', { exact: true }).first().waitFor();
    expect(await live.count()).toBe(0);
    await shop.must('/up');

    await shop.compose(`exec -T api sh -c 'echo needle > /proc/1/fd/1; seq 1200 > /proc/1/fd/1'`);
    await link(page, 'Logs').click();
    await page.getByRole('log').getByText('1200', { exact: true }).waitFor();
    await page.getByLabel('Search the lines').fill('NEEDLE');
    await page.getByText(/^No match in the last/).waitFor();
    await checkScreen(page, 'logs-no-match');
    await button(page, 'Search the whole log').click();
    await page.getByRole('log').getByText('needle').waitFor();
    await checkScreen(page, 'logs-whole');
    await page.getByLabel('Search the lines').fill('nowhere');
    await page.keyboard.press('Enter');
    await page.getByText('No line matches').waitFor();

    await link(page, 'Overview').click();
    await button(page, 'Details of api').click();
    const api = page.getByRole('listitem', { name: 'api' });
    await api.getByText('from the server only').waitFor();
    await shop.compose('kill api');
    await button(page, 'Check again').click();
    await api.getByText('Exited with code 137').waitFor();
    expect(await shop.item()).toMatchObject({
      stack: '1 process',
      condition: { tone: 'bad', text: 'Down or unhealthy: api' },
    });
    await checkScreen(page, 'services');
    await shop.compose('start api');
    await button(page, 'Check again').click();
    await page.locator('.sheet-header').getByText('Checks passed').waitFor();
    server.offline = true;
    server.cutConnections();
    await button(page, 'Check again').click();
    await page.getByText('Last seen: Running').first().waitFor();
    expect(page.problems).toEqual([]);
  });
});
