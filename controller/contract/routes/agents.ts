import { z } from 'zod';
import type { AgentsStatus } from '../agents.ts';
import type { AppsResult } from '../mcp.ts';
import type { Routes } from '../route.ts';
import { json, ownerPrefix } from '../route.ts';

/** Hallvi's entry for one of its MCP servers in each host's settings. A change answers with the new status. */
export function mcpEntryRoutes<Status, Tested>(base: '/agents' | '/ledger' | '/hapi') {
  const path = `${ownerPrefix}${base}/mcp/:host` as const;
  return {
    register: { method: 'PUT', path, body: z.object({ replace: z.boolean().default(false) }), answer: json<Status>() },
    unregister: { method: 'DELETE', path, answer: json<Status>() },
    /** Starts the entry as the host would, and answers with the result of the server's test tool. */
    test: { method: 'POST', path: `${path}/test`, answer: json<Tested>() },
  } as const satisfies Routes;
}

export type McpEntryRoutes<Status, Tested> = ReturnType<typeof mcpEntryRoutes<Status, Tested>>;

export const agentSetUpRoutes = {
  read: { method: 'GET', path: `${ownerPrefix}/agents`, answer: json<AgentsStatus>(), refreshOn: ['settings'] },
  installShim: { method: 'PUT', path: `${ownerPrefix}/agents/shim`, answer: json<AgentsStatus>() },
  removeShim: { method: 'DELETE', path: `${ownerPrefix}/agents/shim`, answer: json<AgentsStatus>() },
  ...mcpEntryRoutes<AgentsStatus, AppsResult>('/agents'),
} as const satisfies Routes;

export const ledgerSetUpRoutes = {
  read: { method: 'GET', path: `${ownerPrefix}/ledger`, answer: json<AgentsStatus>(), refreshOn: ['settings'] },
  ...mcpEntryRoutes<AgentsStatus, unknown>('/ledger'),
} as const satisfies Routes;
