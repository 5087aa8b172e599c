import { z } from 'zod';
import type { Routes } from '../route.ts';
import { agentApplication, json } from '../route.ts';
import type { TrafficHistory } from '../traffic.ts';
import { trafficRanges } from '../traffic.ts';

export const trafficRoutes = {
  history: {
    method: 'GET',
    path: `${agentApplication}/traffic/history`,
    open: true,
    query: z.object({ range: z.enum(trafficRanges, '"range" must be 24h, 7d or 30d.').default('24h') }),
    answer: json<TrafficHistory>(),
    refreshOn: ['traffic'],
  },
} as const satisfies Routes;
