import { startBrowser } from '../support/browser.ts';
import { startHallvi } from '../support/hallvi.ts';

/** A controller and a browser, for a suite to share. */
export async function startOwner() {
  const [hallvi, browser] = await Promise.all([startHallvi(), startBrowser()]);
  return { hallvi, open: (path) => browser.openAsOwner(hallvi, path) };
}

export const button = (within, name) => within.getByRole('button', { name, exact: true });
export const link = (within, name) => within.getByRole('link', { name, exact: true });
export const region = (within, name) => within.getByRole('region', { name, exact: true });
export const messageBox = (page) => page.getByRole('textbox', { name: 'Message' });

/** Opens the command palette's best match for these words. The application on show comes first. */
export async function goTo(page, words) {
  await button(page, 'Go to…').click();
  await page.getByRole('combobox', { name: 'Application, screen or command' }).fill(words);
  await page.getByRole('listbox', { name: 'Matches' }).getByRole('option').first().click();
}

export async function chooseAction(page, name, action) {
  await button(page, `Actions for ${name}`).click();
  await page.getByRole('menuitem', { name: action, exact: true }).click();
}

export async function send(page, text) {
  await messageBox(page).fill(text);
  await messageBox(page).press('Enter');
}

/** Whether the middle of an element is what a click there would hit. */
export const isOnShow = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });
