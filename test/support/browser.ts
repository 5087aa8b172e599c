import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { expect } from 'vitest';
import { cleanUp } from './clean-up.ts';
import { passphrase } from './hallvi.ts';
import { findBrowser } from './needs.ts';
import { clearedEnvironment, projectRoot, scratchFolder } from './scratch.ts';

/** Keeps Chromium from calling anything but the pages that a test opens. */
export const quietChromium = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export async function startBrowser(pageOptions) {
  const browser = await chromium.launch({
    executablePath: findBrowser(),
    args: quietChromium,
    env: clearedEnvironment(scratchFolder()),
  });
  cleanUp(() => browser.close());

  /** A new page. `page.problems` collects its script errors and blocked content. */
  async function open(url) {
    const page = await browser.newPage({ viewport: { width: 1_120, height: 780 }, ...pageOptions });
    cleanUp(() => page.close());
    page.problems = [];
    page.on('pageerror', (error) => page.problems.push(error.message));
    page.on(
      'console',
      (message) => message.text().includes('Content Security Policy') && page.problems.push(message.text()),
    );
    await page.goto(url);
    return page;
  }

  async function openAsOwner(hallvi, path = '/') {
    const page = await open(hallvi.url + path);
    await page.getByLabel('Passphrase').fill(passphrase);
    await page.getByRole('button', { name: 'Sign in' }).click();
    await page.getByRole('navigation', { name: 'Hallvi' }).waitFor();
    return page;
  }

  return { open, openAsOwner };
}

/** With SCREENSHOTS=1, saves the page in both themes under test-results/, to be looked at. */
export async function screenshot(page, name) {
  if (!process.env.SCREENSHOTS) return;
  const folder = join(projectRoot, 'test-results');
  mkdirSync(folder, { recursive: true });
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`) });
  }
}

/** An ISO timestamp, a validator's wording, or a value that was never meant to be printed. */
const programWording =
  /\d{4}-\d\d-\d\dT\d\d:\d\d|Too (small|big): |expected \w+, received|\[object \w+\]|\bNaN\b|\bundefined\b/;

/** The visible text of a page, without commands and what programs printed. */
function prose() {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) {
    const { parentElement, data } = walker.currentNode;
    if (parentElement.checkVisibility() && !parentElement.closest('pre, code, textarea, [role=log], .xterm'))
      texts.push(data);
  }
  return texts;
}

/**
 * Fails on a program's wording in a sentence, and on anything that axe rates serious or critical, in either theme. It
 * also takes the page's `screenshot`.
 */
export async function checkScreen(page, name) {
  await screenshot(page, name);
  expect(
    (await page.evaluate(prose)).filter((text) => programWording.test(text)),
    name,
  ).toEqual([]);
  if (!(await page.evaluate(() => 'axe' in globalThis))) await page.evaluate(axe.source);
  // Only colours differ between the themes, so the other rules run once.
  for (const [colorScheme, options] of [
    ['dark', { runOnly: ['color-contrast', 'link-in-text-block'] }],
    ['light', {}],
  ]) {
    await page.emulateMedia({ colorScheme });
    const found = await page.evaluate(async (options) => {
      const { violations } = await globalThis.axe.run({ resultTypes: ['violations'], ...options });
      return violations
        .filter(({ impact }) => impact === 'serious' || impact === 'critical')
        .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`));
    }, options);
    expect(found, `${name}, ${colorScheme}`).toEqual([]);
  }
}
