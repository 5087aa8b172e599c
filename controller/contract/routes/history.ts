import { z } from 'zod';
import type { ActivityPage } from '../activity.ts';
import { activityKinds, activityStatuses } from '../activity.ts';
import type { HistoryPage, Report, Topic, Why } from '../ledger.ts';
import { topicLabels } from '../ledger.ts';
import type { Routes } from '../route.ts';
import { json, numberInQuery, ownerApplication } from '../route.ts';

const historyFilter = z.object({
  search: z.string().max(200).default(''),
  topic: z.enum(Object.keys(topicLabels) as Topic[]).optional(),
});

export const activityFilter = z.object({
  search: z.string().max(200).default(''),
  status: z.enum(activityStatuses).optional(),
  kind: z.enum(activityKinds).optional(),
  before: numberInQuery('before'),
});

export const historyRoutes = {
  page: {
    method: 'GET',
    path: `${ownerApplication}/history`,
    query: historyFilter.extend({ before: numberInQuery('before') }),
    answer: json<HistoryPage>(),
    refreshOn: ['conversation', 'application', 'output'],
  },
  why: {
    method: 'GET',
    path: `${ownerApplication}/history/events/:eventId`,
    answer: json<Why>(),
    refreshOn: ['conversation'],
  },
  report: { method: 'GET', path: `${ownerApplication}/history/report`, answer: json<Report>() },
  export: {
    method: 'GET',
    path: `${ownerApplication}/history/export`,
    query: historyFilter.extend({ format: z.enum(['jsonl', 'csv']) }),
  },
  activity: {
    method: 'GET',
    path: `${ownerApplication}/executions`,
    query: activityFilter,
    answer: json<ActivityPage>(),
    refreshOn: ['conversation', 'output'],
  },
} as const satisfies Routes;
