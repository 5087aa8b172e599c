import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connectFakeHub, handoffsOf } from '../controller/features/handoffs/rig.ts';
import { checkScreen, screenshot } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { startFakeHub } from '../support/hapi/fake-hub.ts';
import { describeWith } from '../support/needs.ts';
import { pressAndConfirm } from './confirm.ts';
import { button, goTo, region, startOwner } from './owner.ts';

describeWith(['browser'], 'the screens for handoffs', () => {
  const rig = shared(startOwner);

  test('Settings connects a Hub, says where the token lives, and registers the server', async () => {
    const [hub, page] = [await startFakeHub(), await rig.open('/settings/hapi')];
    await page.getByLabel('Hub address').fill(hub.url);
    await page.getByLabel('Access token').fill('not-the-token');
    await button(page, 'Check and connect').click();
    expect(await page.getByRole('alert').innerText()).toContain('refused the access token');
    await screenshot(page, 'hub-form');
    await page.getByLabel('Access token').fill(hub.token);
    await button(page, 'Check and connect').click();

    await page.getByLabel('Owner', { exact: true }).click();
    await page.getByText(/A copy of the token is in .*hapi-access\/token-\w+, unsealed/).waitFor();
    const cursor = page.getByRole('listitem', { name: 'Cursor' });
    await button(cursor, 'Register').click();
    await cursor.getByText('Registered', { exact: true }).waitFor();
    expect(readFileSync(join(rig.hallvi.home, '.cursor', 'mcp.json'), 'utf8')).toContain(hub.url);
    await checkScreen(page, 'hub');

    await pressAndConfirm(page, 'Disconnect');
    await page.getByLabel('Hub address').waitFor();
    await pressAndConfirm(cursor, 'Remove');
    await cursor.waitFor({ state: 'detached' });
  });

  test('a claim is shown as text and never as done, until the owner accepts', async () => {
    const hub = await connectFakeHub(rig.hallvi);
    const app = await rig.hallvi.addApplication({
      name: 'shop',
      permissionMode: 'pi-decides',
      repositoryUrl: 'https://github.com/acme/shop',
    });
    const { hand, newest } = handoffsOf(rig.hallvi, app);
    await (await hand({ title: 'Uploads over 2 MB are cut short' })).result();
    const request = await hand({ to: hub.to });
    const page = await rig.open(app.path);
    expect(await region(page, 'Approval').locator('pre').textContent()).toBe((await request.approval()).command);
    await screenshot(page, 'handoff-approval');
    await request.approve();
    await request.result();

    await goTo(page, 'Handoffs');
    const words = 'Fixed on branch fix/empty-basket. **All 42 tests pass.**\n<img src=x onerror=alert(1)>';
    hub.say((await newest()).sessionId, words);
    const card = region(page, 'Checkout fails on an empty basket');
    await button(card, 'Check now').click();
    expect(await card.locator('blockquote').innerText()).toBe(words);
    expect(await card.innerText()).toMatch(/Reached the agent.*Idle.*The agent claims.*Hallvi has not checked it/s);
    expect(await card.locator('.status.good, img').count()).toBe(0);
    await checkScreen(page, 'handoffs');

    const byHand = region(page, 'Uploads over 2 MB are cut short');
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await button(byHand, 'Copy text').click();
    await button(byHand, 'Copied').waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(await byHand.locator('pre').textContent());

    const home = await rig.open('/');
    const rows = region(home, 'Needs you').getByRole('listitem');
    await expect
      .poll(() => rows.allInnerTexts())
      .toEqual([expect.stringMatching(/^Uploads.*Yours to give/s), expect.stringMatching(/^Checkout.*has stopped/s)]);
    await screenshot(home, 'home-handoffs');
    await rows.first().getByRole('link', { name: 'Open' }).click();
    await button(region(home, 'Uploads over 2 MB are cut short'), 'Close without a verdict').click();
    await byHand.getByText('You closed it').waitFor();

    await card.getByLabel('Note').fill('Tried it on staging');
    await button(card, 'Accept').click();
    await card.getByText('You accepted it').waitFor();
    await card.scrollIntoViewIfNeeded();
    await screenshot(page, 'handoffs-decided');
    expect(page.problems).toEqual([]);
  });
});
