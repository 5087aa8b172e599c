import { z } from 'zod';
import { serviceName } from '../logs.ts';
import type { Routes } from '../route.ts';
import { ownerApplication } from '../route.ts';

export const logRoutes = {
  follow: { method: 'GET', path: `${ownerApplication}/logs`, query: z.object({ service: serviceName.optional() }) },
} as const satisfies Routes;
