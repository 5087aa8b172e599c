import { applicationChangeInput, newApplicationInput } from '../inputs.ts';
import type { Overview } from '../owner.ts';
import type { Routes } from '../route.ts';
import { agentApplication, json, ownerApplication, ownerPrefix } from '../route.ts';
import type { AppItem, Inspection } from '../wire.ts';

export const applicationRoutes = {
  list: { method: 'GET', path: '/api/applications', open: true, answer: json<{ applications: AppItem[] }>() },
  inspect: { method: 'GET', path: `${agentApplication}/inspection`, open: true, answer: json<Inspection>() },
  overview: {
    method: 'GET',
    path: `${ownerPrefix}/overview`,
    answer: json<Overview>(),
    refreshOn: ['settings', 'application', 'conversation', 'checks', 'traffic'],
  },
  add: {
    method: 'POST',
    path: `${ownerPrefix}/applications`,
    status: 201,
    body: newApplicationInput,
    answer: json<AppItem>(),
  },
  change: { method: 'PATCH', path: ownerApplication, body: applicationChangeInput, answer: json<AppItem>() },
  remove: { method: 'DELETE', path: ownerApplication },
  addSample: { method: 'PUT', path: `${ownerPrefix}/sample`, answer: json<AppItem>() },
} as const satisfies Routes;
