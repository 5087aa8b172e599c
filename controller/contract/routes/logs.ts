import { z } from 'zod';
import { type LogSearch, searchText, serviceName } from '../logs.ts';
import type { Routes } from '../route.ts';
import { json, ownerApplication } from '../route.ts';

export const logRoutes = {
  follow: { method: 'GET', path: `${ownerApplication}/logs`, query: z.object({ service: serviceName.optional() }) },
  search: {
    method: 'GET',
    path: `${ownerApplication}/logs/search`,
    query: z.object({ service: serviceName.optional(), search: searchText.min(1) }),
    answer: json<LogSearch>(),
  },
} as const satisfies Routes;
