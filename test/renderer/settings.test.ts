import { expect, test } from 'vitest';
import { version } from '../../package.json' with { type: 'json' };
import { checkScreen } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { passphrase } from '../support/hallvi.ts';
import { passesTest, startModelServer } from '../support/model-server.ts';
import { describeWith } from '../support/needs.ts';
import { pressAndConfirm } from './confirm.ts';
import { button, link, region, startOwner } from './owner.ts';

describeWith(['browser'], 'Settings', () => {
  const owner = shared(startOwner);

  test('connects a model, says why a test fails, and lists what is connected', async () => {
    const model = await startModelServer({ status: 401, message: 'Wrong key' }, passesTest);
    for (const name of ['Shop', 'Blog']) await owner.hallvi.addApplication({ name });
    const page = await owner.open('/settings');
    await page.getByLabel('OpenAI-compatible URL').check();
    await page.getByLabel('Base URL').fill(model.url);
    await page.getByLabel('Model', { exact: true }).fill('qwen3:32b');
    await button(page, 'Save and test').click();
    await page.getByRole('alert').getByText('Wrong key').waitFor();
    expect(await page.getByLabel('Base URL').inputValue()).toBe(model.url);
    await button(page, 'Save and test').click();
    await page.getByText('qwen3:32b answered').waitFor();
    expect(await page.getByRole('alert').count()).toBe(0);
    await checkScreen(page, 'settings-model');

    await link(page, 'Connections').click();
    await region(page, 'Model').getByText(model.url).waitFor();
    expect(await region(page, 'Servers').getByRole('listitem').allTextContents()).toEqual(['This computerShopBlog']);
    await checkScreen(page, 'settings-connections');
    await link(page, 'Change').click();
    await pressAndConfirm(page, 'Disconnect');
    await link(page, 'Connections').click();
    await region(page, 'Model').getByText('None.').waitFor();
  });

  test('shows the log and the version, and changes the passphrase', async () => {
    const page = await owner.open('/settings/logs');
    await page.getByText(`started at ${owner.hallvi.url}`).waitFor();
    await checkScreen(page, 'settings-logs');
    await link(page, 'About').click();
    await page.getByText(version, { exact: true }).waitFor();
    await checkScreen(page, 'settings-about');

    await link(page, 'Passphrase').click();
    for (const label of ['Passphrase', 'Repeat it']) await page.getByLabel(label).fill('a better passphrase');
    await button(page, 'Set passphrase').click();
    await page.getByText('Saved').waitFor();
    await checkScreen(page, 'settings-passphrase');
    const signIn = async (passphrase) =>
      (await owner.hallvi.http('POST', '/api/owner/sessions', { passphrase })).status;
    expect([await signIn(passphrase), await signIn('a better passphrase')]).toEqual([401, 200]);
  });
});
