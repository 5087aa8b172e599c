import { expect, test } from 'vitest';
import { checkScreen, startBrowser } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { call } from '../support/model-server.ts';
import { describeWith } from '../support/needs.ts';
import { connect, piCalls, spendingOf } from '../support/providers/accounts.ts';
import { startCloudflare } from '../support/providers/cloudflare.ts';
import { startDnsServer } from '../support/providers/dns-server.ts';
import { startHetzner } from '../support/providers/hetzner.ts';
import { until } from '../support/scratch.ts';
import { pressAndConfirm } from './confirm.ts';
import { goTo } from './owner.ts';

describeWith(['browser'], 'the screens for accounts and domains', () => {
  const hallvi = shared(() => startHallvi());
  const browser = shared(() => startBrowser());

  async function enterToken(within, fake, token = fake.token) {
    if (!(await within.getByLabel('Base URL').isVisible()))
      await within.getByText('Another address for the API').click();
    await within.getByLabel('Base URL').fill(fake.url);
    await within.getByLabel(/ token$/).fill(token);
    await within.getByRole('button', { name: 'Check and connect' }).click();
  }

  test('Settings guides a token in, says what is wrong with it, and disconnects', async () => {
    const cloudflare = await startCloudflare();
    cloudflare.addZone('shop.test');
    const page = await browser.openAsOwner(hallvi, '/settings/connections');
    const account = page.getByRole('listitem', { name: 'Cloudflare' });
    await account.getByRole('button', { name: 'Connect' }).click();
    await enterToken(page, cloudflare, cloudflare.globalKey);
    await page.getByRole('alert').getByText('This is the Global API Key').waitFor();
    await checkScreen(page, 'token');
    await enterToken(page, cloudflare);
    await account.getByText('shop.test').waitFor();
    await checkScreen(page, 'accounts');
    await account.getByRole('button', { name: 'Disconnect' }).click();
    await checkScreen(page, 'confirm');
    // A stray Enter cancels, and the focus goes back to the button that asked.
    await page.keyboard.press('Enter');
    await account.getByRole('dialog').waitFor({ state: 'detached' });
    await account.locator('button:focus', { hasText: 'Disconnect' }).waitFor();
    await pressAndConfirm(account, 'Disconnect');
    await account.getByRole('button', { name: 'Connect', exact: true }).waitFor();

    await page.getByRole('link', { name: 'Domains' }).click();
    await page.getByLabel('DNS resolvers').fill('localhost');
    await page.getByRole('button', { name: 'Save' }).click();
    await page.getByText('Give each resolver as an IP address').waitFor();
    await checkScreen(page, 'domains');
    expect(page.problems).toEqual([]);
  });

  test('the where-to-run card leads from a token to a rental’s approval, and the Server tab sets the allowance', async () => {
    const hetzner = await startHetzner();
    const app = await hallvi.addApplication({ name: 'Shop', host: undefined, permissionMode: 'pi-decides' });
    const { model, until: reach } = await piCalls(hallvi, app, 'ask_where_to_run', {
      reason: 'The shop needs a server.',
    });
    await reach('waiting-for-input');
    model.script(({ messages }) => {
      const [, serverType, location] = /rent a (\w+) in (\w+)/.exec(JSON.stringify(messages.at(-1)));
      return call('rent_server', { serverType, location });
    });
    const page = await browser.openAsOwner(hallvi, app.path);
    await page.getByLabel('Rent one from Hetzner').check();
    await enterToken(page, hetzner);
    await page.getByLabel('Location').selectOption('hel1');
    await page.getByLabel('Size').selectOption('cx33');
    await checkScreen(page, 'rent');
    await page.getByRole('button', { name: 'Rent this server' }).click();
    await page.getByRole('heading', { name: 'Rent a cx33 server from Hetzner, for 8.60 USD a month' }).waitFor();
    await checkScreen(page, 'rent-approval');
    await app.stop();

    await app.change({ permissionMode: 'bypass' });
    const body = { name: 'worker', server_type: 'cx23', image: 'ubuntu-24.04' };
    await (
      await piCalls(hallvi, app, 'hetzner_request', { intent: 'Rent', method: 'POST', path: '/servers', body })
    ).result();
    await goTo(page, 'Server');
    await page.getByLabel('Allowance a month, in USD').fill('12.5');
    await page.getByRole('button', { name: 'Save allowance' }).click();
    await page.getByText('past 12.50').waitFor();
    await checkScreen(page, 'costs');
    await pressAndConfirm(page, 'Stop counting');
    await until(async () => (await spendingOf(hallvi, app)).costs.length === 0);
    expect(page.problems).toEqual([]);
  });

  test('the DNS card suggests the domain’s provider, and shows a record to add by hand until it is there', async () => {
    const records = ['shop.test NS hydrogen.ns.hetzner.com', 'www.shop.test A 192.0.2.1'];
    await ok(hallvi.owner('PUT', '/domains/settings', { resolvers: [(await startDnsServer(() => records)).resolver] }));
    await connect(hallvi, 'hetzner', await startHetzner());
    const app = await hallvi.addApplication({ name: 'Blog' });
    const { model, until: reach } = await piCalls(hallvi, app, 'ask_for_dns_access', { domain: 'www.shop.test' });
    await reach('waiting-for-input');
    model.script(call('ask_for_dns_record', { name: 'www.shop.test', value: '192.0.2.9' }));

    const page = await browser.openAsOwner(hallvi, app.path);
    await page.getByRole('button', { name: 'Use Hetzner' }).click();
    await page.getByText('opens no zone for www.shop.test').waitFor();
    await checkScreen(page, 'dns-access');
    await page.getByLabel('I add it by hand').check();
    await page.getByRole('button', { name: 'Show me the record' }).click();
    await page.getByRole('button', { name: 'Check now' }).click();
    await page.getByText('Not there yet: www.shop.test has A 192.0.2.1').waitFor();
    expect(await page.getByRole('region', { name: 'Question' }).locator('code').allInnerTexts()).toEqual([
      'A',
      'www',
      '192.0.2.9',
    ]);
    await checkScreen(page, 'dns-record');
    records[1] = 'www.shop.test A 192.0.2.9';
    await page.getByText('DNS now shows A 192.0.2.9').waitFor();
    expect(page.problems).toEqual([]);
  });
});
