import type { PresentedRecord } from '../activity.ts';
import type { Routes } from '../route.ts';
import { json, ownerApplication } from '../route.ts';

export const recordRoutes = {
  list: {
    method: 'GET',
    path: `${ownerApplication}/records`,
    answer: json<{ records: PresentedRecord[] }>(),
    refreshOn: ['application'],
  },
} as const satisfies Routes;
