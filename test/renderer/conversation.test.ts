import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkScreen } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { ok, waitsFor } from '../support/hallvi.ts';
import { bash, call, startModelServer } from '../support/model-server.ts';
import { describeWith } from '../support/needs.ts';
import { filesHolding } from '../support/scratch.ts';
import { button, link, messageBox, region, send, startOwner } from './owner.ts';

describeWith(['browser'], 'a conversation', () => {
  const owner = shared(startOwner);
  const release = (name) => writeFileSync(join(owner.hallvi.home, name), '');

  async function openConversation(...replies) {
    const model = await startModelServer(...replies);
    await owner.hallvi.connectModel(model);
    const application = await owner.hallvi.addApplication();
    const page = await owner.open(application.path);
    return { application, model, page, transcript: region(page, 'Conversation') };
  }

  test('shows live output, takes a steer and a next request, groups calls and streams the reply', async () => {
    const rest = Promise.withResolvers();
    const { application, model, page, transcript } = await openConversation(
      bash(`${waitsFor('go')}; seq 2000`, { intent: 'Count the orders' }),
      bash('echo no such table; exit 3', { intent: 'Count the refunds' }),
      { text: ['There are **2000', '** orders', rest.promise, ', and no refunds table.'], usage: { input: 1_000 } },
      'You are welcome.',
    );
    await application.send('How many orders are there?');
    await transcript.getByText('started', { exact: true }).waitFor();
    await messageBox(page).fill('Count refunds too');
    await button(page, 'Steer').click();
    await transcript.getByText('Steering').waitFor();
    await messageBox(page).fill('Thanks');
    await button(page, 'Send next').click();
    await transcript.getByText('Queued').waitFor();
    await checkScreen(page, 'conversation-working');

    release('go');
    await transcript.locator('strong', { hasText: '2000' }).waitFor();
    expect(await transcript.textContent()).not.toContain('no refunds table');
    expect(JSON.stringify(model.requests[1].messages)).toContain('Count refunds too');
    expect(JSON.stringify(model.requests[2].messages)).not.toContain('Thanks');
    rest.resolve();
    await transcript.getByText('You are welcome.').waitFor();
    await transcript.getByText('1,200 tokens in, 60 out').waitFor();
    await transcript.getByText('Exit 3', { exact: true }).waitFor();
    expect(await transcript.locator('article strong').allTextContents()).toEqual(['CLI', 'You', 'You']);

    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await button(page, 'Copy output').first().click();
    await button(page, 'Copied').waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(/^started\n1\n2\n.*\n2000$/s);
    expect(page.problems).toEqual([]);
  });

  test('keeps what servers and models write as text', async () => {
    const markup = '<img src=x onerror=alert(1)><b>bold</b>';
    const { application, page, transcript } = await openConversation(
      {
        calls: [
          bash(`printf '${markup}\\033[31mred\\033]0;title\\007 \\342\\200\\256gpj.exe'; false`, { intent: markup })
            .calls[0],
          call('search_records', {}).calls[0],
        ],
      },
      `${markup} one\u202etwo &#x202e;three ![chart](http://127.0.0.1:1/a.png) [click](javascript:alert(1)) \x1b[1mfour`,
    );
    await application.ask(markup);
    await transcript.getByText(`${markup} onetwo three [image: chart] click four`).waitFor();
    expect(await transcript.locator('.output').first().textContent()).toBe(`${markup}red gpj.exe`);
    expect(await transcript.locator('img, b, a').count()).toBe(0);
    expect(await transcript.textContent()).not.toMatch(/[^\P{C}\n]/u);
    expect(await transcript.locator('.calls').count()).toBe(1);
    expect(page.problems).toEqual([]);
  });

  test('completes the commands that the controller has, and keeps a draft sealed for the next window', async () => {
    const { application, page } = await openConversation();
    const { builtIns } = await ok(owner.hallvi.owner('GET', '/overview'));
    await messageBox(page).fill('/');
    expect(await page.getByRole('option').allInnerTexts()).toEqual(
      builtIns.map((name) => expect.stringMatching(new RegExp(`^${name}\\s+\\w+`))),
    );
    await checkScreen(page, 'completion');
    await page.keyboard.type('ru');
    await page.keyboard.press('Enter');
    await page.keyboard.type('echo unsent-words');
    expect(await messageBox(page).inputValue()).toBe('/run echo unsent-words');

    await page.reload();
    const next = await owner.open(application.path);
    expect(await messageBox(next).inputValue()).toBe('/run echo unsent-words');
    expect(filesHolding(owner.hallvi.stateDir, 'unsent-words')).toEqual([]);
    await messageBox(next).press('Enter');
    await next.getByText('Exit 0').waitFor();
    await expect
      .poll(async () => (await ok(owner.hallvi.owner('GET', `${application.chat}/timeline`))).unsent)
      .toBe('');
  });

  test('changes the mode, and shows a timed Bypass until it lapses', async () => {
    const { application, page } = await openConversation();
    const mode = (name) => page.getByRole('button', { name: `Permission mode: ${name}` });
    await mode('Bypass').click();
    await checkScreen(page, 'mode-menu');
    await page.getByRole('menuitemradio', { name: /^Always ask/ }).click();
    await mode('Always ask').click();
    await page.getByRole('menuitem', { name: 'Bypass for 1 hour' }).click();
    await mode('Bypass until').waitFor();
    const { applications } = await ok(owner.hallvi.owner('GET', '/overview'));
    const { bypassUntil } = applications.find(({ id }) => id === application.id);
    expect(Math.round((Date.parse(bypassUntil) - Date.now()) / 600_000)).toBe(6);

    await application.change({ permissionMode: 'bypass', bypassSeconds: 1 });
    await mode('Always ask').waitFor();
  });

  test('takes the answer to a card, and Pi carries on', async () => {
    const { page, transcript } = await openConversation(
      call('ask_for_secret', { name: 'SMTP_PASSWORD', reason: 'The shop needs it to send receipts.' }),
      'I need the mail password.',
      'Now I have it.',
    );
    await send(page, 'Set up mail.');
    await transcript.getByText('I need the mail password.').waitFor();
    await checkScreen(page, 'card');
    await page.getByLabel('SMTP_PASSWORD').fill('hunter2-hunter2');
    await button(page, 'Save secret').click();
    await transcript.getByText('Now I have it.').waitFor();
    expect(await region(page, 'Question').count()).toBe(0);
  });

  test('answers a side question while the main one works, then stops that work', async () => {
    const { application, page } = await openConversation('It waits for a file.');
    const request = await application.send(`/run ${waitsFor('never')}`);
    await button(page, 'New side conversation').click();
    await page.getByLabel('Question').fill('What is it doing?');
    await button(page, 'Ask').click();
    await page.getByText('It waits for a file.').waitFor();
    await page.getByText('Read-only').waitFor();
    await checkScreen(page, 'side-conversation');

    await button(page, 'Archive').click();
    await button(page, 'Main conversation').click();
    await page.getByRole('menuitemradio', { name: 'What is it doing? Archived' }).click();
    await page.getByText('This side conversation is archived.').waitFor();
    await link(page, 'Conversation').click();
    await button(page, 'Stop').click();
    await page.getByText('Cancelled').waitFor();
    expect((await request.read()).status).toBe('cancelled');
  });

  test('keeps the part of a reply that was on screen at Stop, and Pi reads it too', async () => {
    const never = Promise.withResolvers().promise;
    const { application, model, page, transcript } = await openConversation(
      { text: ['The cause is the stale lock in the data folder, so the next thing to do ', never] },
      'Remove it.',
    );
    await application.send('Why is it down?');
    await transcript.getByText('the stale lock').waitFor();
    await button(page, 'Stop').click();
    await transcript.getByText('Cancelled').waitFor();
    expect(await transcript.getByText('the stale lock').count()).toBe(1);

    await application.ask('Go on.');
    await transcript.getByText('Remove it.').waitFor();
    expect(await transcript.getByText('Remove it.').count()).toBe(1);
    expect(JSON.stringify(model.requests.at(-1).messages)).toContain('the stale lock');
  });

  test('says that Hallvi went away, and continues the interrupted command', async () => {
    const { application, page } = await openConversation();
    const request = await application.send(`/run ${waitsFor('back')}; echo finished`);
    await request.printed('started');
    await owner.hallvi.process.kill('SIGKILL');
    await page.getByText('Hallvi is not answering').waitFor();
    await owner.hallvi.start();
    await page.getByText('you need to sign in again').waitFor();

    const again = await owner.open((await request.until('interrupted')).attention.page);
    await region(again, 'Interruption').waitFor();
    await checkScreen(again, 'interruption');
    release('back');
    await button(again, 'Continue').click();
    await again.getByText('Exit 0').waitFor();
    expect((await request.until('completed')).evidence).toMatchObject([{ output: 'started\nfinished\n' }]);
  });
});
