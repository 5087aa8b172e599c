import { test } from 'vitest';
import { startBrowser } from '../support/browser.ts';
import { startHallvi } from '../support/hallvi.ts';
import { writeHistories } from '../support/history.ts';
import { medians, report } from './measure.ts';

/** From a click in the sidebar to the frame after the one that first holds the last answer. */
async function timeOpening(page, name, lastAnswer) {
  await page.getByRole('navigation', { name: 'Hallvi' }).getByRole('link', { name: 'Settings' }).click();
  await page.getByRole('group', { name: 'Provider' }).waitFor();
  return page.getByRole('link', { name }).evaluate(async (link, lastAnswer) => {
    const frame = () => new Promise(requestAnimationFrame);
    const start = performance.now();
    link.click();
    while (!document.querySelector('main').textContent.includes(lastAnswer)) await frame();
    await frame();
    return performance.now() - start;
  }, lastAnswer);
}

/** Scrolls up until the page holds the whole conversation. */
function readToStart(page) {
  return page.getByRole('region', { name: 'Conversation' }).evaluate(async (transcript) => {
    while (!transcript.querySelector('.request').textContent.includes('Question 1:')) {
      transcript.scrollTo(0, -transcript.scrollHeight);
      await new Promise(requestAnimationFrame);
    }
  });
}

/** The mean frame while scrolling up from the end at 100 pixels a frame. */
function timeScrolling(page) {
  return page.locator('.transcript').evaluate(async (transcript) => {
    const frames = 60;
    const start = performance.now();
    for (let frame = 0; frame < frames; frame++) {
      transcript.scrollTo(0, -100 * frame);
      await new Promise(requestAnimationFrame);
    }
    return (performance.now() - start) / frames;
  });
}

test('a 10,000-message conversation against a 100-message one', async () => {
  const hallvi = await startHallvi();
  const short = await hallvi.addApplication({ name: 'Short' });
  const long = await hallvi.addApplication({ name: 'Long' });
  await writeHistories(hallvi, [short, 100], [long, 10_000]);
  const browser = await startBrowser();
  const compare = (what, { short, long }) =>
    report({
      what,
      measured: `${(long / short).toFixed(2)}x (${long.toFixed(0)} ms against ${short.toFixed(0)} ms)`,
      target: '1.5x of 100 messages',
      met: long / short <= 1.5,
    });

  const page = await browser.openAsOwner(hallvi);
  compare(
    'Opening a conversation of 10,000 messages',
    await medians(15, {
      short: () => timeOpening(page, 'Short', 'Answer 50:'),
      long: () => timeOpening(page, 'Long', 'Answer 5000:'),
    }),
  );

  const pages = { short: await browser.openAsOwner(hallvi, short.path), long: page };
  await readToStart(pages.short);
  await readToStart(pages.long);
  compare(
    'A frame of scrolling with all 10,000 read',
    await medians(5, { short: () => timeScrolling(pages.short), long: () => timeScrolling(pages.long) }),
  );
});
