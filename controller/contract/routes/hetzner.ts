import type { ServerOffer, Spending } from '../connections.ts';
import { allowanceInput, rentalInput } from '../connections.ts';
import type { Routes } from '../route.ts';
import { json, ownerApplication, ownerPrefix } from '../route.ts';

export const hetznerRoutes = {
  offers: {
    method: 'GET',
    path: `${ownerPrefix}/connections/hetzner/offers`,
    answer: json<{ offers: ServerOffer[] }>(),
  },
  chooseRental: { method: 'POST', path: `${ownerApplication}/rental-choice`, body: rentalInput },
  spending: {
    method: 'GET',
    path: `${ownerApplication}/spending`,
    answer: json<Spending>(),
    refreshOn: ['application'],
  },
  setAllowance: { method: 'PUT', path: `${ownerApplication}/spending`, body: allowanceInput },
  forgetCost: { method: 'DELETE', path: `${ownerPrefix}/costs/:resource` },
} as const satisfies Routes;
