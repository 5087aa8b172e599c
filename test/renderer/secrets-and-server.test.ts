import { expect, test } from 'vitest';
import { checkScreen, startBrowser } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { call, startModelServer } from '../support/model-server.ts';
import { describeWith } from '../support/needs.ts';
import { makeRepository, startGitServer } from '../support/repository.ts';
import { chooseAction } from './owner.ts';

const press = (within, name) => within.getByRole('button', { name, exact: true }).click();

describeWith(['browser'], "the owner's screens", () => {
  const rig = shared(async () => {
    const [hallvi, browser, model] = await Promise.all([startHallvi(), startBrowser(), startModelServer()]);
    await hallvi.connectModel(model);
    return { hallvi, browser, model };
  });

  test('Secrets adds, imports, reveals and removes, and takes a repository token', async () => {
    const { url } = (await startGitServer({ password: 'read-only-token' })).add('acme/shop');
    const app = await rig.hallvi.addApplication({ name: 'Shop', repositoryUrl: url });
    const page = await rig.browser.openAsOwner(rig.hallvi, `${app.path}/secrets`);
    const dialog = page.getByRole('dialog');
    const list = page.getByRole('list', { name: 'Secrets' });
    await page.getByText('No variables or secrets yet').waitFor();

    await press(page, 'Add secret');
    await dialog.getByLabel('Value').fill('a value');
    for (const name of [' ', 'X'.repeat(20_000)]) {
      await dialog.getByLabel('Name').fill(name);
      await press(dialog, 'Save secret');
      expect(await dialog.getByRole('alert').innerText()).toContain('name has up to 128 letters');
    }
    await dialog.getByLabel('Name').fill('SIGNING_KEY');
    await dialog.getByLabel('Value').fill('<b>line one</b>\nline $two');
    await checkScreen(page, 'secrets-add');
    await page.keyboard.press('Enter');
    await press(page, 'Reveal SIGNING_KEY');
    expect(await list.locator('pre').textContent()).toBe('<b>line one</b>\nline $two');

    await press(page, 'Import .env');
    await dialog.getByLabel('Paste its text').fill('A=1\nnot a variable');
    await press(dialog, 'Continue');
    await dialog.getByText('line 2 is not NAME=value').waitFor();
    const buffer = Buffer.from(`\uFEFFSENDER=Zoë\r\nDATABASE_URL=db/$${'{NAME}'}\r\n`, 'utf16le');
    await dialog.getByLabel('Or choose the file').setInputFiles({ name: '.env', mimeType: 'text/plain', buffer });
    await checkScreen(page, 'secrets-import');
    await press(dialog, 'Continue');
    for (const name of ['SENDER', 'DATABASE_URL']) await dialog.getByLabel(`Import ${name} as`).selectOption('Secret');
    await press(dialog, 'Import 0 variables and 2 secrets');
    await page.getByText('Kept as written, with its “$”: DATABASE_URL').waitFor();
    await press(page, 'Reveal SENDER');
    await list.getByText('Zoë').waitFor();
    await checkScreen(page, 'secrets');

    await chooseAction(page, 'SENDER', 'Remove');
    await press(dialog, 'Remove secret');
    await list.getByText('SENDER').waitFor({ state: 'detached' });
    await press(page, 'Bring back the earlier SENDER');
    await chooseAction(page, 'SENDER', 'Remove');
    await press(dialog, 'Remove secret');
    await press(page, 'Reveal the earlier SENDER');
    const earlier = page.getByRole('region', { name: 'Earlier values' });
    await earlier.getByText('Zoë').waitFor();
    await checkScreen(page, 'secrets-earlier');
    await press(page, 'Forget the earlier SENDER');
    await press(dialog, 'Forget value');
    await earlier.waitFor({ state: 'detached' });

    for (const [token, result] of [
      ['mistyped', 'refused the access token'],
      ['read-only-token', 'Remove token'],
    ]) {
      await page.getByLabel('Access token').fill(token);
      await press(page, 'Test and save token');
      await page.getByText(result).waitFor();
    }
    expect(await list.locator('.secret-name').allTextContents()).toEqual(['DATABASE_URL', 'SIGNING_KEY']);
    expect(page.problems).toEqual([]);
  });

  test('variables are imported as the owner chooses, edited, made secret and back, and removed', async () => {
    const app = await rig.hallvi.addApplication({ name: 'Wiki' });
    const page = await rig.browser.openAsOwner(rig.hallvi, `${app.path}/secrets`);
    const dialog = page.getByRole('dialog');
    const list = page.getByRole('list', { name: 'Variables' });
    const values = () => list.locator('.plain-value').allTextContents();

    await press(page, 'Import .env');
    const text =
      'DOMAIN=wiki.example.org\nSITE_URL=https://$DOMAIN\nADMIN_HASH=$2a$12$R9hcIPz0gi\nMOTTO=<b>Be bold</b>';
    await dialog.getByLabel('Paste its text').fill(text);
    await press(dialog, 'Continue');
    await dialog.getByLabel('Read the “$” in SITE_URL').check();
    await dialog.getByLabel('Import MOTTO as').selectOption('Variable');
    expect(await dialog.textContent()).not.toContain('R9h');
    await checkScreen(page, 'variables-import');
    await press(dialog, 'Import 3 variables and 1 secret');
    await expect.poll(values).toEqual(['wiki.example.org', '<b>Be bold</b>', 'https://wiki.example.org']);
    await checkScreen(page, 'variables');

    await press(page, 'Edit MOTTO');
    await dialog.getByLabel('MOTTO').fill('Be kind');
    await checkScreen(page, 'variables-edit');
    await page.keyboard.press('Enter');
    await chooseAction(page, 'MOTTO', 'Make secret');
    await press(dialog, 'Make it a secret');
    await expect.poll(values).toEqual(['wiki.example.org', 'https://wiki.example.org']);
    await chooseAction(page, 'MOTTO', 'Make variable');
    await checkScreen(page, 'variables-disclose');
    await press(dialog, 'Stop hiding it');
    await expect.poll(values).toEqual(['wiki.example.org', 'Be kind', 'https://wiki.example.org']);
    await chooseAction(page, 'SITE_URL', 'Remove');
    await press(dialog, 'Remove variable');
    await expect.poll(values).toEqual(['wiki.example.org', 'Be kind']);
    expect(page.problems).toEqual([]);
  });

  test('the cards for how to deploy and for a secret are answered in the conversation', async () => {
    const { folder } = makeRepository(undefined, { branch: 'trunk' });
    const app = await rig.hallvi.addApplication({ repositoryUrl: folder, host: null });
    rig.model.script(
      call('ask_how_to_deploy', { reason: 'Should each push go live?' }),
      call('ask_for_secret', { name: 'SESSION_KEY', reason: 'It signs cookies.' }),
    );
    rig.model.otherwise = 'Noted.';
    const request = await app.send('Deploy this repository.');
    await request.until('waiting-for-input');
    const page = await rig.browser.openAsOwner(rig.hallvi, app.path);
    await page.getByLabel('On each new commit').check();
    await expect.poll(() => page.getByLabel('Branch').inputValue(), { timeout: 30_000 }).toBe('trunk');
    await checkScreen(page, 'card-how-to-deploy');
    await press(page, 'Save');
    await press(page, 'Generate one');

    await request.until('completed');
    expect((await app.inspect()).deployment).toMatchObject({ mode: 'automatic', branch: 'trunk' });
    expect((await ok(rig.hallvi.owner('GET', `${app.path}/secrets/SESSION_KEY`))).value).toHaveLength(64);
  });

  test('Deployments turns automatic deployment on, says what holds it up, and pauses it', async () => {
    const repository = makeRepository();
    const app = await rig.hallvi.addApplication({ repositoryUrl: repository.folder, host: null });
    const page = await rig.browser.openAsOwner(rig.hallvi, `${app.path}/deployments`);
    const controls = page.getByRole('region', { name: 'Automatic deployment' });
    await press(controls, 'Change');
    await page.getByLabel('On each new commit').check();
    await press(page, 'Save');
    await controls.getByText('no server yet').waitFor();
    const commit = repository.commit();
    await press(controls, 'Check now');
    await controls.getByText(commit.slice(0, 7)).waitFor();
    await checkScreen(page, 'deployments-automatic');

    await press(controls, 'Pause');
    await controls.getByText('is paused').waitFor();
    await press(controls, 'Resume');
    await controls.getByText('deployment is on').waitFor();
  });
});
