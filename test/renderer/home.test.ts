import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { checkScreen } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { ok, waitsFor } from '../support/hallvi.ts';
import { bash, call, startModelServer } from '../support/model-server.ts';
import { describeWith } from '../support/needs.ts';
import { listen } from '../support/scratch.ts';
import { addSite, startSite } from '../support/watching.ts';
import { button, goTo, isOnShow, link, region, startOwner } from './owner.ts';

describeWith(['browser'], 'Home', () => {
  const owner = shared(startOwner);

  test('counts an outage and an alert that did not arrive, and has a tick only once all is well', async () => {
    const { hallvi, open } = await startOwner();
    const [{ site, app }, hook] = [await addSite(hallvi, { name: 'Shop' }), await startSite()];
    await ok(hallvi.owner('PUT', '/webhook', { url: hook.url, format: 'ntfy' }));
    const page = await open('/');
    const needs = region(page, 'Needs you');
    await needs.locator('.status.good', { hasText: 'Nothing needs you' }).waitFor();

    [site.status, hook.status] = [502, 404];
    await app.check();
    await needs.getByText('Unconfirmed: The address answers HTTP 502').waitFor();
    await app.check(2);
    await expect
      .poll(() => needs.locator('.grow > :first-child').allTextContents())
      .toEqual(['The address answers HTTP 502', 'Alerts are not getting through']);
    expect(await page.getByRole('link', { name: /^Home/ }).textContent()).toBe('Home2');
    const row = region(page, 'Applications').getByRole('listitem');
    await link(row, new URL(site.url).host).waitFor();
    await row.getByText(/% up when checked$/).waitFor();
    await checkScreen(page, 'home-outage');
    expect(await link(needs, 'Open').first().getAttribute('href')).toBe(`${app.path}/overview`);

    [site.status, hook.status] = [200, 200];
    await app.check();
    await needs.locator('.status.good').waitFor();
  });

  test('lists what waits in every application, and decides one approval at a time', async () => {
    const { hallvi } = owner;
    const secret = (name) => call('ask_for_secret', { name, reason: `The wiki needs ${name}.` });
    await hallvi.connectModel(await startModelServer(...['A', 'B', 'C', 'D'].map(secret), 'I need four secrets.'));
    const waiting = {};
    for (const name of ['Shop', 'Blog']) {
      const application = await hallvi.addApplication({ name, permissionMode: 'always-ask' });
      waiting[name] = await application.send(`/run echo ${name}`);
      await waiting[name].until('waiting-for-approval');
    }
    const wiki = await hallvi.addApplication({ name: 'Wiki' });
    await wiki.ask('Set it up.');
    const page = await owner.open('/');
    const rows = region(page, 'Needs you').getByRole('listitem');
    await expect.poll(() => rows.count()).toBe(6);
    await checkScreen(page, 'home');

    await button(rows.first(), 'Review').click();
    await page.getByRole('button', { name: 'Approve', disabled: false }).waitFor();
    expect(await page.evaluate(() => document.activeElement.textContent)).toBe('Open the conversation');
    await checkScreen(page, 'home-review');
    // Decided elsewhere, it goes, and the next one does not take its place.
    await waiting.Shop.decline();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await button(page, 'Review').click();
    await button(page, 'Approve').click();
    await waiting.Blog.until('completed');

    const answer = link(rows.filter({ hasText: 'needs B.' }), 'Answer');
    expect(await answer.getAttribute('href')).toBe((await wiki.inspect()).attention[1].page);
    await answer.click();
    expect(await isOnShow(region(page, 'Question').getByText('The wiki needs B.'))).toBe(true);
  });

  test('shows a condition with the age of its evidence, and its records in the Overview', async () => {
    const { hallvi } = owner;
    const checks = [{ name: 'Home page answers', passed: true }];
    await hallvi.connectModel(
      await startModelServer(
        bash('true'),
        call('save_record', { title: 'It runs behind Caddy', status: 'verified', checks, body: 'On port `3000`.' }),
        call('save_record', { title: 'The disk is <b>91%</b> full', status: 'warning', nextStep: 'Prune old images.' }),
        'Done.',
      ),
    );
    const application = await hallvi.addApplication({ name: 'Forum' });
    const page = await owner.open(`${application.path}/overview`);
    await page.getByText('No records yet').waitFor();
    await application.ask('Look it over.');
    await expect
      .poll(() => page.getByRole('article').getByRole('heading').allTextContents())
      .toEqual(['The disk is <b>91%</b> full', 'It runs behind Caddy']);
    await page.getByText('Passed: Home page answers').waitFor();
    await goTo(page, 'General');
    await button(page, 'Edit details').click();
    await page.getByLabel('Address').fill('forum.example.com');
    await button(page, 'Save').click();
    await page.getByRole('alert').getByText('Give a full http').waitFor();
    const address = `http://127.0.0.1:${await listen(createServer((_, response) => response.end()))}`;
    await page.getByLabel('Address').fill(address);
    await page.getByLabel('Repository').fill('https://git.example.com/forum.git');
    await button(page, 'Save').click();
    await page.getByText('https://git.example.com/forum.git').waitFor();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await checkScreen(page, 'general');
    await link(page, 'Overview').click();
    await link(page, address).waitFor();
    await checkScreen(page, 'overview');

    await page.getByRole('link', { name: /^Home/ }).click();
    const row = region(page, 'Applications').getByRole('listitem').filter({ hasText: 'Forum' });
    expect(await row.textContent()).toMatch(/91%<\/b> full(just now|\d+ minutes? ago), at \d/);
  });

  test('renames an application, and removes it once its name is typed and its work is stopped', async () => {
    const { hallvi } = owner;
    await hallvi.addApplication({ name: 'Taken' });
    const application = await hallvi.addApplication({ name: 'Old' });
    await (await application.send(`/run ${waitsFor('never')}`)).printed('started');
    const page = await owner.open('/');
    const dialog = page.getByRole('dialog');

    await button(page, 'Actions for Old').click();
    await page.getByRole('menuitem', { name: 'Rename' }).click();
    await expect.poll(() => page.evaluate(() => document.activeElement.value)).toBe('Old');
    await dialog.getByLabel('Name', { exact: true }).fill('Taken');
    await page.keyboard.press('Enter');
    await dialog.getByText('already exists').waitFor();
    await dialog.getByLabel('Name', { exact: true }).fill('Café');
    await page.keyboard.press('Enter');

    await button(page, 'Actions for Café').click();
    await page.getByRole('menuitem', { name: 'Remove' }).click();
    await dialog.getByText('The server is left alone.').waitFor();
    await checkScreen(page, 'remove');
    await dialog.getByLabel('to confirm').fill('Café');
    expect(await button(dialog, 'Remove application').isDisabled()).toBe(true);
    await dialog.getByLabel('to confirm').fill('Caf');
    await button(dialog, 'Stop the work').click();
    await button(dialog, 'Stop the work').waitFor({ state: 'detached' });
    expect(await button(dialog, 'Remove application').isDisabled()).toBe(true);
    await dialog.getByLabel('to confirm').fill('Cafe\u0301');
    await button(dialog, 'Remove application').click();
    await dialog.waitFor({ state: 'detached' });

    const names = (await ok(hallvi.http('GET', '/api/applications'))).applications.map(({ name }) => name);
    expect(names).toContain('Taken');
    expect(names).not.toContain('Café');
    expect(page.problems).toEqual([]);
  });
});
