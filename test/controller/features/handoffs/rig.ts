import { ok } from '../../../support/hallvi.ts';
import { startFakeHub } from '../../../support/hapi/fake-hub.ts';
import { piCalls } from '../../../support/providers/accounts.ts';
import { until } from '../../../support/scratch.ts';

export const defect = {
  title: 'Checkout fails on an empty basket',
  description: 'POST /checkout answers 500 when the basket has no items.\nThe settings and the database are in order.',
  evidence: [
    {
      source: 'the web container’s log',
      text: "TypeError: Cannot read properties of undefined (reading 'price')\n    at total (/app/src/basket.js:41:18)",
    },
  ],
  criteria: ['POST /checkout with an empty basket answers 400', 'A test covers it'],
};

export const connectHub = (hallvi, { url, token }) => ok(hallvi.owner('PUT', '/hapi', { url, token }));

/** A fake Hub with one checkout on its machine, connected in place of any other. */
export async function connectFakeHub(hallvi) {
  const hub = await startFakeHub();
  const to = { machineId: hub.machineId, agent: 'claude', folder: '/home/owner/shop' };
  hub.intercept('POST M/paths/exists', () => ({ exists: { [to.folder]: true } }), Infinity);
  await connectHub(hallvi, hub);
  return Object.assign(hub, { to });
}

/** What Pi and the owner can do with an application's handoffs. */
export function handoffsOf(hallvi, app) {
  const list = async () => (await ok(hallvi.owner('GET', `${app.path}/handoffs`))).handoffs;
  return {
    list,
    /** As Home and the tray are told of them. */
    waiting: async () =>
      (await ok(hallvi.owner('GET', '/overview'))).applications.find(({ id }) => id === app.id).handoffs,
    hand: (fields) => piCalls(hallvi, app, 'hand_off_defect', { ...defect, ...fields }),
    /** The newest open one, once it passes `check`. */
    newest: (check = Boolean) => until(async () => (await list()).slice(0, 1).find(check)),
    look: ({ id }) => ok(hallvi.owner('POST', `${app.path}/handoffs/${id}/look`)),
    decide: ({ id }, decision) => hallvi.owner('POST', `${app.path}/handoffs/${id}/decision`, decision),
  };
}
