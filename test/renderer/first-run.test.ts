import { expect, test } from 'vitest';
import { checkScreen, startBrowser } from '../support/browser.ts';
import { cleanUp } from '../support/clean-up.ts';
import { passphrase, startCli, stopJobs } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { scratchFolder, until } from '../support/scratch.ts';
import { button, link, messageBox, region } from './owner.ts';

describeWith(['browser'], 'the first run', () => {
  test('leads from the first-owner link to an approved command that starts the real sample', async () => {
    const home = scratchFolder();
    cleanUp(() => stopJobs(home));
    const serve = startCli(['serve', '--port', '0', '--state-dir', `${home}/the owner's state`], { home });
    const browser = await startBrowser();
    const page = await browser.open(await until(() => /http\S+#setup=\S+/.exec(serve.output.stdout)?.[0]));

    await page.getByLabel('Passphrase').fill(passphrase);
    await page.getByLabel('Repeat it').fill('something else');
    await button(page, 'Set passphrase').click();
    await page.getByText('The two passphrases differ').waitFor();
    await checkScreen(page, 'first-owner');
    expect(page.url()).not.toContain('setup');
    await page.getByLabel('Repeat it').fill(passphrase);
    await button(page, 'Set passphrase').click();

    await page.getByRole('heading', { name: 'Welcome to Hallvi' }).waitFor();
    await checkScreen(page, 'welcome');
    await link(page, 'Add your first application').click();
    await page.getByRole('heading', { name: 'Add an application' }).waitFor();
    await checkScreen(page, 'add-application');

    await button(page, 'Try the sample').click();
    await button(page, 'Start the guestbook').waitFor();
    await checkScreen(page, 'first-request');
    const address = await link(page, 'Visit').getAttribute('href');
    await expect(fetch(address)).rejects.toThrow();

    async function approve(suggestion, printed) {
      await button(page, suggestion).click();
      await messageBox(page).press('Enter');
      await button(region(page, 'Approval'), 'Approve').click();
      await page.getByText(printed).waitFor();
    }
    await approve('Start the guestbook', `The guestbook is running at ${address}`);
    expect(await (await fetch(address)).text()).toContain('You are visitor 1');
    await approve('Read its log', 'A visitor came');
    await approve('Shut it down', 'The guestbook is stopped.');
    await expect(fetch(address)).rejects.toThrow();
    expect(page.problems).toEqual([]);
  });

  test('the first link outlives a reload, and once it is used leads to signing in', async () => {
    const serve = startCli(['serve', '--port', '0', '--state-dir', 'state']);
    const browser = await startBrowser();
    const firstLink = await until(() => /http\S+#setup=\S+/.exec(serve.output.stdout)?.[0]);
    const setUp = async (page) => {
      for (const label of ['Repeat it', 'Passphrase']) await page.getByLabel(label).fill(passphrase);
      await button(page, 'Set passphrase').click();
    };

    const page = await browser.open(`${firstLink}-of-an-earlier-start`);
    await page.getByRole('alert').getByText('Open the newest link').waitFor();
    await page.goto(firstLink);
    await page.getByLabel('Repeat it').waitFor();
    await page.reload();
    await page.getByLabel('Repeat it').waitFor();
    expect(await page.evaluate(() => [location.hash, sessionStorage.length])).toEqual(['', 0]);
    const openMeanwhile = await browser.open(firstLink);
    await openMeanwhile.getByLabel('Repeat it').waitFor();
    await setUp(page);
    await page.getByRole('heading', { name: 'Welcome to Hallvi' }).waitFor();

    await setUp(openMeanwhile);
    for (const late of [openMeanwhile, await browser.open(firstLink)]) {
      await late.getByRole('alert').getByText('has been used').waitFor();
      await late.getByLabel('Passphrase').fill(passphrase);
      await button(late, 'Sign in').click();
      await late.getByRole('heading', { name: 'Welcome to Hallvi' }).waitFor();
    }
  });
});
