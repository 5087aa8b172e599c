import { expect, test } from 'vitest';
import { checkScreen } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { bash, startModelServer } from '../support/model-server.ts';
import { describeWith } from '../support/needs.ts';
import { button, isOnShow, messageBox, region, startOwner } from './owner.ts';

describeWith(['browser'], 'an approval', () => {
  const owner = shared(startOwner);
  const armed = (page) => page.getByRole('button', { name: 'Approve', disabled: false }).waitFor();

  async function openWaiting(message) {
    const application = await owner.hallvi.addApplication({ permissionMode: 'always-ask' });
    const request = await application.send(message);
    const page = await owner.open((await request.until('waiting-for-approval')).attention.page);
    await armed(page);
    return { application, request, page, card: region(page, 'Approval') };
  }

  /** Clicks Approve in the very moment that `change` shows on the page, as a hand already on its way would. */
  async function clickAsSoonAs(page, text, change) {
    await page.evaluate((text) => {
      globalThis.clicked = new Promise((resolve) => {
        const look = () => {
          if (!document.querySelector('main').textContent.includes(text)) return requestAnimationFrame(look);
          const approve = [...document.querySelectorAll('button')].find((each) => each.textContent === 'Approve');
          approve.click();
          resolve();
        };
        look();
      });
    }, text);
    await change();
    await page.evaluate(() => globalThis.clicked);
    await armed(page);
  }

  test('is not given by a stray Enter, and can be declined with a note that Pi reads', async () => {
    const model = await startModelServer(
      bash('rm -r ~/uploads', { intent: 'Delete old uploads' }),
      ({ messages }) => `Understood. ${/Their note: .*/.exec(messages.at(-1).content)[0]}`,
    );
    await owner.hallvi.connectModel(model);
    const { page, card, request } = await openWaiting('Free some space.');
    await checkScreen(page, 'approval');

    await page.keyboard.press('Enter');
    await messageBox(page).press('Enter');
    await card.getByLabel('Note for Pi').fill('Those are invoices');
    await page.keyboard.press('Enter');
    await button(card, 'Decline').click();
    await page.getByText('Understood. Their note: Those are invoices').waitFor();
    expect((await request.read()).evidence).toMatchObject([{ status: 'declined' }]);
  });

  test('stays put as things arrive, and takes no click just after it has moved or been replaced', async () => {
    const { application, request, page, card } = await openWaiting('/run echo first');
    const place = await button(card, 'Approve').boundingBox();
    const second = await application.send('/run echo second');
    await page.getByText('Queued').waitFor();
    expect(await button(card, 'Approve').boundingBox()).toEqual(place);

    await clickAsSoonAs(page, 'pushes it up', () => messageBox(page).fill('A long draft\n\n\n\npushes it up'));
    expect((await request.read()).status).toBe('waiting-for-approval');

    await card.getByText('echo first').waitFor();
    await clickAsSoonAs(page, 'echo secondAsked by', () => request.approve());
    expect((await second.read()).status).toBe('waiting-for-approval');

    await button(card, 'Approve').focus();
    await page.keyboard.press('Enter');
    await second.until('completed');
  });

  test('opens at the start of a long command, and cannot be given until that has been on screen', async () => {
    const command = (name) => `echo ${name}${'\n'.repeat(120)}echo end`;
    const { application, request, page, card } = await openWaiting(`/run ${command('first')}`);
    expect(await card.locator('pre').textContent()).toBe(command('first'));
    expect(await isOnShow(card.getByRole('heading'))).toBe(true);
    expect(await isOnShow(button(card, 'Approve'))).toBe(false);
    await button(card, 'Approve').click();
    await request.until('completed');
    await page.getByText('Exit 0').waitFor();

    // The next one arrives while the owner reads further up. They keep their place, and then jump to the very end.
    const transcript = region(page, 'Conversation');
    await transcript.evaluate((element) => element.scrollTo(0, -element.scrollHeight));
    await button(page, 'Go to the newest').waitFor();
    const second = await application.send(`/run ${command('second')}`);
    await card.waitFor();
    await button(page, 'See what needs you').waitFor();
    expect(await isOnShow(transcript.getByText('CLI').first())).toBe(true);
    await transcript.evaluate((element) => element.scrollTo(0, 0));
    await page.getByRole('button', { name: 'Decline', disabled: false }).waitFor();
    await button(card, 'Approve').click({ force: true });
    await card.getByText('read it from its start').waitFor();
    expect((await second.read()).status).toBe('waiting-for-approval');

    await card.getByRole('heading').scrollIntoViewIfNeeded();
    await button(card, 'Approve').click();
    await second.until('completed');
  });

  test('leads with what is at stake, before a long command', async () => {
    const { card } = await openWaiting(`/run ${'echo step\n'.repeat(97)}rm -r ~/uploads`);
    expect(await isOnShow(card.getByText('Deletes files.'))).toBe(true);
    expect(await card.textContent()).toMatch(/Run a commandAt stakeDeletes files.*Runs on.*98 linesecho step/s);
  });

  test('shows markup as text, and invisible and direction-changing characters by their codes', async () => {
    const { card, page } = await openWaiting('/run echo "<img src=x>" a\u200bb \u202etxt.exe \x1b[2K\u00a0');
    expect(await card.locator('pre').textContent()).toBe('echo "<img src=x>" aU+200Bb U+202Etxt.exe U+001B[2K');
    expect(await page.locator('main img').count()).toBe(0);
    expect(page.problems).toEqual([]);
  });

  test('can be remembered, which the mode’s exceptions list and revoke', async () => {
    const { application, request, page, card } = await openWaiting('/run df -h /');
    await card.getByLabel('Let this exact command run without asking').check();
    await armed(page);
    await button(card, 'Approve').click();
    await request.until('completed');
    expect((await application.ask('/run df -h /')).status).toBe('completed');

    await page.getByRole('button', { name: /^Permission mode/ }).click();
    await page.getByRole('menuitem', { name: 'Exceptions…' }).click();
    const dialog = page.getByRole('dialog');
    await dialog.getByText('df -h /').waitFor();
    await dialog.getByLabel('always ask').click();
    await expect.poll(() => dialog.getByLabel('always ask').isChecked()).toBe(true);
    await checkScreen(page, 'mode-exceptions');
    await button(dialog, 'Revoke').click();
    await dialog.getByText('None yet').waitFor();
    expect((await application.ask('/run df -h /')).status).toBe('waiting-for-approval');
  });

  test('lets the owner run a queued rollback ahead of it', async () => {
    const { application, request, page } = await openWaiting('/run uptime');
    const rollback = await application.send('/rollback');
    await button(page, 'Run it ahead of the approval').waitFor();
    await checkScreen(page, 'approval-with-queue');
    await button(page, 'Run it ahead of the approval').click();
    expect((await rollback.finished()).evidence).toMatchObject([{ tool: 'rollback' }]);
    expect((await request.read()).status).toBe('waiting-for-approval');
  });
});
