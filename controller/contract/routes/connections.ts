import { z } from 'zod';
import type { ConnectionList, ProviderName } from '../connections.ts';
import { baseUrlInput, connectionInput } from '../connections.ts';
import type { Routes } from '../route.ts';
import { json, ownerPrefix } from '../route.ts';

export const connectionRoutes = {
  list: { method: 'GET', path: `${ownerPrefix}/connections`, answer: json<ConnectionList>(), refreshOn: ['settings'] },
  connect: {
    method: 'PUT',
    path: `${ownerPrefix}/connections/:provider`,
    body: connectionInput,
    answer: json<ConnectionList[ProviderName]>(),
  },
  disconnect: { method: 'DELETE', path: `${ownerPrefix}/connections/:provider` },
  useGhLogin: {
    method: 'POST',
    path: `${ownerPrefix}/connections/github/gh-login`,
    body: z.object({ baseUrl: baseUrlInput }),
    answer: json<ConnectionList['github']>(),
  },
} as const satisfies Routes;
