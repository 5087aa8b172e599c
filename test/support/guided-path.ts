import { button } from '../renderer/owner.ts';

/** Waits for a step of the guided path. */
export const atStep = (page, name) => page.locator('[aria-current=step]', { hasText: name }).waitFor();

export async function fillIn(within, typed) {
  for (const [label, text] of Object.entries(typed)) await within.getByLabel(label, { exact: true }).fill(text);
}

/** The first step. */
export async function sayWhat(page, kind, typed) {
  await page.getByRole('radio', { name: kind }).check();
  await fillIn(page, typed);
  await button(page, 'Continue').click();
  await atStep(page, 'Where');
}

export const serverFields = ({ address, user, port, identityFile }) => ({
  Address: address,
  User: user,
  Port: `${port}`,
  'Key file': identityFile,
});

export async function trustServer(page, { hostKeyFingerprint }) {
  await button(page, 'Connect').click();
  await page.getByText(hostKeyFingerprint).waitFor();
  await button(page, 'Trust this key and use this server').click();
}
