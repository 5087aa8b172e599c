/** Presses a button that asks first, and then the same button in its question. */
export async function pressAndConfirm(within, name) {
  await within.getByRole('button', { name, exact: true }).click();
  await within.getByRole('dialog').getByRole('button', { name, exact: true }).click();
}
