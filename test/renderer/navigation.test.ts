import { expect, test } from 'vitest';
import { checkScreen } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { ok } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { freePort } from '../support/scratch.ts';
import { button, goTo, link, messageBox, region, startOwner } from './owner.ts';

describeWith(['browser'], 'getting around', () => {
  const owner = shared(async () => {
    const started = await startOwner();
    const shop = await started.hallvi.addApplication({ name: 'Shop', permissionMode: 'always-ask' });
    const cafe = await started.hallvi.addApplication({ name: 'Café' });
    return { ...started, shop, cafe };
  });
  const addressOf = (page) => page.url().slice(owner.hallvi.url.length);

  test('an application has seven places, and every old address leads to what it showed', async () => {
    const { path } = owner.shop;
    const page = await owner.open(`${path}/secrets?from=mail`);
    await page.getByRole('heading', { name: 'Variables and secrets' }).waitFor();
    expect(addressOf(page)).toBe(`${path}/settings/variables?from=mail`);
    await checkScreen(page, 'application-settings');
    const tabs = page.getByRole('navigation', { name: 'Tabs' });
    expect(await tabs.locator('a, button').allTextContents()).toEqual(
      'Conversation Overview Deployments Logs Backups History Settings'.split(' '),
    );

    const current = () => page.locator('main [aria-current=page]').allTextContents();
    const open = (to) => page.evaluate((to) => history.pushState(null, '', to), to);
    for (const [old, shown] of Object.entries({
      '': ['Conversation'],
      '/overview': ['Overview', 'Health'],
      '/deployments': ['Deployments'],
      '/services/': ['Overview', 'Health'],
      '/traffic': ['Overview', 'Traffic'],
      '/logs': ['Logs', 'Output'],
      '/terminal': ['Logs', 'Terminal'],
      '/backups': ['Backups'],
      '/activity': ['History', 'Events'],
      '/schedules': ['Settings', 'Schedules'],
      '/history': ['History', 'Events'],
      '/handoffs': ['History', 'Handoffs'],
      '/access': ['Settings', 'Domains'],
      '/server': ['Settings', 'Server'],
      '/settings': ['Settings', 'General'],
    })) {
      await open(path + old);
      await expect.poll(current, { message: old }).toEqual(shown);
    }
    await open(`${path}/settings/nonsense`);
    await page.getByText('Nothing here').waitFor();
    await open('/settings/servers');
    await page.getByRole('heading', { name: 'Servers' }).waitFor();
    await page.goBack();
    expect(addressOf(page)).toBe(`${path}/settings/nonsense`);
    expect(page.problems).toEqual([]);
  });

  test('the palette reaches another application’s screen and a setting from the keyboard', async () => {
    const page = await owner.open(owner.shop.path);
    async function type(words) {
      await page.keyboard.press('Control+k');
      await page.getByRole('dialog').waitFor();
      await page.keyboard.type(words);
    }
    await type('cafe secrets');
    await page.keyboard.press('Enter');
    await expect.poll(() => addressOf(page)).toBe(`${owner.cafe.path}/settings/variables`);
    await type('back');
    await checkScreen(page, 'palette');
    await page.keyboard.press('Enter');
    await expect.poll(() => addressOf(page)).toBe(`${owner.cafe.path}/backups`);
    await type('slack');
    await page.keyboard.press('Enter');
    await expect.poll(() => addressOf(page)).toBe('/settings/webhook');
    await type('xyzzy');
    await page.getByText('Nothing has all of those words').waitFor();
    await page.keyboard.press('Enter');
    await page.keyboard.press('Escape');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect([addressOf(page), page.problems]).toEqual(['/settings/webhook', []]);
  });

  test('the palette sends a command through the gate, and leaves the draft alone', async () => {
    const page = await owner.open(owner.shop.path);
    await messageBox(page).fill('Half a thought');
    await goTo(page, 'Servers');
    await goTo(page, 'shop /run');
    await page.getByRole('dialog', { name: '/run on Shop' }).waitFor();
    await page.keyboard.type('echo from the palette');
    await checkScreen(page, 'palette-command');
    await page.keyboard.press('Enter');
    await region(page, 'Approval').locator('pre').getByText('echo from the palette').waitFor();
    expect(await messageBox(page).inputValue()).toBe('Half a thought');
    await button(page, 'Decline').click();
  });

  test('History finds a call by the middle of its output, and shows that output', async () => {
    await owner.cafe.ask('/run seq 2000; printf "nee%s\\n" dle; seq 2000');
    const page = await owner.open(`${owner.cafe.path}/history`);
    const events = page.getByRole('list', { name: 'Events' }).getByRole('listitem');
    await expect.poll(() => events.count()).toBeGreaterThan(2);
    await page.getByLabel('Search').fill('NEEDLE');
    await expect.poll(() => events.allTextContents()).toEqual([expect.stringContaining('Succeeded')]);
    await page.getByRole('button', { name: /^Output of/ }).click();
    await button(page, 'Show all').click();
    await events.getByText('needle').waitFor();
    await checkScreen(page, 'history-output');
  });

  test('Servers shows each one’s load, disk and applications, and one that does not answer', async () => {
    const host = { kind: 'ssh', address: '127.0.0.1', port: await freePort(), user: 'root' };
    const gone = { ...host, hostKeyFingerprint: `SHA256:${'A'.repeat(43)}` };
    await ok(owner.hallvi.owner('POST', '/servers', { name: 'attic', host: gone }));
    const page = await owner.open('/servers');
    const row = (name) => page.getByRole('listitem', { name });
    await row('This computer')
      .getByText(/\d\.\d\d on \d+ cores?/)
      .waitFor();
    expect(
      await row('This computer')
        .getByText(/\d+% used, [\d.]+ \w+ free/)
        .count(),
    ).toBeGreaterThan(0);
    expect(await row('This computer').getByRole('link').allTextContents()).toEqual(['Shop', 'Café']);
    await row('attic').getByText('No answer').waitFor();
    await checkScreen(page, 'servers');

    await button(page, 'Edit attic').click();
    await page.getByLabel('Name').fill(' ');
    await button(page, 'Save').click();
    await row(`root@127.0.0.1:${host.port}`).waitFor();
    await link(row('This computer'), 'Shop').click();
    expect(addressOf(page)).toBe(`${owner.shop.path}/overview`);
  });

  test('a refused command is named as it was typed, and its failure is said once', async () => {
    const { failure } = await owner.cafe.ask('/schedule run nightly');
    const page = await owner.open(owner.cafe.path);
    const refused = page.locator('.call', { has: page.getByText('/schedule run', { exact: true }) });
    await refused.getByText(failure).waitFor();
    expect(await page.getByText(failure).count()).toBe(1);
  });

  test('on a phone, History’s events and the applications of a server have room to be read', async () => {
    await owner.cafe.ask('/run true');
    const page = await owner.open(`${owner.cafe.path}/history`);
    await page.setViewportSize({ width: 390, height: 800 });
    await page.locator('.event-summary').first().waitFor();
    for (const summary of await page.locator('.event-summary').all())
      expect((await summary.boundingBox()).width).toBeGreaterThan(300);

    await button(page, 'Menu').click();
    await link(page, 'Servers').click();
    const shop = link(page.getByRole('listitem', { name: 'This computer' }), 'Shop');
    expect((await shop.boundingBox()).height).toBeLessThan(30);
  });
});
