import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { approvalPath } from '../../controller/contract/phone.ts';
import { checkScreen, screenshot, startBrowser } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { passphrase, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { freePort } from '../support/scratch.ts';
import { startCaddy, turnOnPhone } from '../support/tunnel.ts';
import { pressAndConfirm } from './confirm.ts';
import { button, link, region } from './owner.ts';

const phoneSized = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true, ignoreHTTPSErrors: true };

async function signIn(page) {
  await page.getByLabel('Passphrase').fill(passphrase);
  await button(page, 'Sign in').click();
  await page.getByRole('navigation', { name: 'Hallvi' }).waitFor();
}

/** The controls and texts that reach past the screen's edge, apart from the tabs, which scroll. */
const cutOff = (page) =>
  page
    .locator('main :is(a, button, input, textarea, pre, dd, p):not(nav *)')
    .evaluateAll((all) =>
      all
        .filter((each) => each.getBoundingClientRect().right > 390 || each.getBoundingClientRect().left < 0)
        .map((each) => each.outerHTML),
    );

describeWith(['browser', 'caddy'], 'a phone, behind Caddy', () => {
  const world = shared(async () => {
    const port = await freePort();
    const [hallvi, browser, host] = await Promise.all([startHallvi(), startBrowser(phoneSized), startCaddy(port)]);
    return { hallvi, browser, host, port };
  });

  async function waitingCall(name, command) {
    const { hallvi, host, port } = world;
    await turnOnPhone(hallvi, { host, port });
    const app = await hallvi.addApplication({ name, permissionMode: 'always-ask' });
    const sent = await app.send(`/run ${command}`);
    const { attention } = await sent.until('waiting-for-approval');
    return { app, sent, address: `https://${host}${approvalPath(app.id, attention.executionId)}` };
  }

  test('is let in from Settings', async () => {
    const { hallvi, browser, host, port } = world;
    const page = await browser.openAsOwner(hallvi, '/settings/phone');
    await page.getByLabel('host name').fill(`https://${host}/`);
    await page.getByLabel('Port').fill(new URL(hallvi.url).port);
    await button(page, 'Turn on').click();
    await page.getByRole('alert').getByText('is already in use').waitFor();
    await page.getByLabel('Port').fill(String(port));
    await button(page, 'Turn on').click();
    await region(page, 'Phone access').getByText(`https://${host}`).waitFor();
    await checkScreen(page, 'settings-phone');
    await pressAndConfirm(page, 'Turn off');
    await button(page, 'Turn on').waitFor();
    expect((await page.goto(`https://${host}`).catch(() => null))?.ok()).toBeFalsy();
  });

  test('follows a link through sign-in, approves, reloads and signs out', async () => {
    const command = `touch ~/approved && echo rotated-$((40 + 2)) # ${'a-long-word-'.repeat(8)}`;
    const { app, sent, address } = await waitingCall('Shop', command);
    const page = await world.browser.open(address);
    const tokens = new Set();
    page.on('request', (request) => tokens.add(request.headers().authorization?.slice('Bearer '.length)));
    await page.getByLabel('Passphrase').waitFor();
    await screenshot(page, 'phone-sign-in');
    await signIn(page);
    await region(page, 'Approval').getByText(command).waitFor();
    await checkScreen(page, 'phone-approval');
    expect(await cutOff(page)).toEqual([]);
    expect((await button(page, 'Approve').boundingBox()).height).toBeGreaterThanOrEqual(44);

    // The event stream brings the result, and the next approval does not take this one's place.
    await app.send('/run echo next');
    await button(page, 'Approve').tap();
    await page.getByText('rotated-42').waitFor();
    await link(page, '1 other thing needs you').waitFor();
    expect([(await sent.read()).status, await region(page, 'Approval').count()]).toEqual(['completed', 0]);
    expect(existsSync(`${world.hallvi.home}/approved`)).toBe(true);

    await page.reload();
    await page.getByText('You approved this at').waitFor();
    await screenshot(page, 'phone-approved');
    expect(await page.context().cookies()).toEqual([]);
    expect(await page.evaluate(() => [sessionStorage.length, localStorage.length])).toEqual([0, 0]);

    await link(page, 'Open the conversation').tap();
    await region(page, 'Approval').getByText('echo next').waitFor();
    await screenshot(page, 'phone-conversation');
    expect(await cutOff(page)).toEqual([]);

    await button(page, 'Menu').tap();
    await screenshot(page, 'phone-menu');
    await button(page, 'Sign out').tap();
    await page.getByLabel('Passphrase').waitFor();
    tokens.delete(undefined);
    const status = (token) =>
      fetch('/api/owner/overview', { headers: { authorization: `Bearer ${token}` } }).then(({ status }) => status);
    await expect.poll(() => Promise.all([...tokens].map((token) => page.evaluate(status, token)))).toEqual([401, 401]);
    expect(page.problems).toEqual([]);
  });

  test('a tab on the computer stays signed in over a reload, and no other tab is', async () => {
    const { hallvi, browser } = world;
    const page = await browser.openAsOwner(hallvi, '/settings/about');
    for (const _ of [1, 2]) {
      await page.reload();
      await page.getByRole('navigation', { name: 'Hallvi' }).waitFor();
    }
    // A tab that this one opens gets a copy of its session storage.
    const [other] = await Promise.all([page.waitForEvent('popup'), page.evaluate(() => void open('/'))]);
    await other.getByLabel('Passphrase').waitFor();
  });

  // Last, since a controller that a test has restarted ends with that test.
  test('says what became of a call that was interrupted, declined elsewhere or stopped', async () => {
    const { sent, app, address } = await waitingCall('Blog', 'echo never');
    await world.hallvi.restart();
    const page = await world.browser.open(address);
    await signIn(page);
    await page.getByText('This asks again after Continue').waitFor();
    await screenshot(page, 'phone-interrupted');
    await button(page, 'Continue').tap();
    await region(page, 'Approval').waitFor();
    await sent.decline('Not now');
    await page.getByText('You declined this at').waitFor();

    const { attention } = await app.ask('/run echo never');
    await app.stop();
    await page.goto(`https://${world.host}${approvalPath(app.id, attention.executionId)}`);
    await page.getByText('no longer waits for you, and it did not run').waitFor();
  });
});
