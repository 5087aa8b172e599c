import { expect, test } from 'vitest';
import { checkScreen } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { writeHistories } from '../support/history.ts';
import { describeWith } from '../support/needs.ts';
import { button, isOnShow, link, region, startOwner } from './owner.ts';

describeWith(['browser'], 'a long history', () => {
  const owner = shared(async () => {
    const started = await startOwner();
    const application = await started.hallvi.addApplication({ name: 'Shop', permissionMode: 'always-ask' });
    await writeHistories(started.hallvi, [application, 240]);
    return { ...started, application };
  });

  test('opens at what waits, reads back to its start, and keeps the reader’s place', async () => {
    const request = await owner.application.send('/run echo "Größe" && false');
    const page = await owner.open((await request.until('waiting-for-approval')).attention.page);
    const transcript = region(page, 'Conversation');
    expect(await isOnShow(region(page, 'Approval').locator('pre'))).toBe(true);
    expect(await transcript.locator('.request').count()).toBeLessThan(40);

    const first = transcript.getByText('Question 1:');
    await expect
      .poll(async () => {
        await transcript.evaluate((element) => element.scrollTo(0, -element.scrollHeight));
        return (await first.count()) > 0 && isOnShow(first);
      })
      .toBe(true);
    const numbers = (await transcript.locator('.request').allTextContents()).flatMap(
      (text) => /Question (\d+)/.exec(text)?.[1] ?? [],
    );
    expect(numbers).toEqual(Array.from({ length: 120 }, (_, at) => String(at + 1)));

    const middle = transcript.getByText('Question 60:');
    await expect.poll(() => middle.scrollIntoViewIfNeeded().then(() => isOnShow(middle))).toBe(true);
    await request.approve();
    await transcript.getByText('Exit 1').waitFor();
    expect(await isOnShow(middle)).toBe(true);
    await button(page, 'Go to the newest').click();
    await expect.poll(() => isOnShow(transcript.getByText('Exit 1'))).toBe(true);
  });

  test('is filtered, searched and paged as a list of calls', async () => {
    const failing = await owner.application.send('/run echo "Übergröße"; exit 7');
    await failing.approve();
    await failing.until('failed');
    const page = await owner.open(`${owner.application.path}/activity`);
    const rows = page.locator('details');
    const shown = (texts) =>
      expect.poll(() => rows.allTextContents()).toEqual(texts.map((text) => expect.stringContaining(text)));
    await expect.poll(() => rows.count()).toBe(50);
    await button(page, 'Older').click();
    await rows.getByText('time 30').waitFor();
    await button(page, 'Older').click();
    await rows.getByText('time 3df').waitFor();
    expect(await button(page, 'Older').isDisabled()).toBe(true);

    await page.getByLabel('Search').fill('READING-7.');
    await shown(['time 7']);
    await page.getByLabel('Search').fill('"übergröße"');
    await shown(['Exit 7']);
    await rows.locator('summary').click();
    await rows.getByText('You approved it').waitFor();
    await checkScreen(page, 'history-calls');
    await page.getByLabel('Result').selectOption('Done');
    await button(page, 'Show everything').click();
    await expect.poll(() => rows.count()).toBe(50);
    await page.getByLabel('Kind').selectOption('Reading and records');
    await page.getByText('No call matches').waitFor();
  });

  test('leaves no timer or animation running on any screen while it waits for the owner', async () => {
    await (await owner.application.send('/run true')).until('waiting-for-approval');
    const page = await owner.open('/settings');
    await page.evaluate(() => {
      const pending = new Set();
      globalThis.awake = () => pending.size + document.getAnimations().length;
      const kinds = {
        setTimeout: 'clearTimeout',
        setInterval: 'clearInterval',
        requestAnimationFrame: 'cancelAnimationFrame',
      };
      for (const [set, clear] of Object.entries(kinds)) {
        const [realSet, realClear] = [globalThis[set], globalThis[clear]];
        globalThis[set] = (work, ...more) => {
          const id = realSet(
            (...given) => {
              if (set !== 'setInterval') pending.delete(set + id);
              work(...given);
            },
            ...more,
          );
          pending.add(set + id);
          return id;
        };
        globalThis[clear] = (id) => {
          pending.delete(set + id);
          realClear(id);
        };
      }
    });
    const awake = () => page.evaluate(() => globalThis.awake());

    await page.getByRole('link', { name: /^Home/ }).click();
    await button(page, 'Review').waitFor();
    await expect.poll(awake).toBe(0);
    await link(page, 'Shop').click();
    await page.getByRole('button', { name: 'Approve', disabled: false }).waitFor();
    await expect.poll(awake).toBe(0);
    for (const [tab, text] of [
      ['Overview', 'No records yet'],
      ['History', 'Nothing here can be edited'],
    ]) {
      await link(page, tab).click();
      await page.getByText(text).waitFor();
      await expect.poll(awake).toBe(0);
    }
  });
});
