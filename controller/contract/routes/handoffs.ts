import type { HandoffItem, HubStatus } from '../handoffs.ts';
import { agentAccessInput, handoffDecisionInput, hubInput } from '../handoffs.ts';
import type { Routes } from '../route.ts';
import { json, ownerApplication, ownerPrefix } from '../route.ts';
import { mcpEntryRoutes } from './agents.ts';

export const handoffRoutes = {
  list: {
    method: 'GET',
    path: `${ownerApplication}/handoffs`,
    answer: json<{ handoffs: HandoffItem[] }>(),
    refreshOn: ['application', 'conversation'],
  },
  decide: {
    method: 'POST',
    path: `${ownerApplication}/handoffs/:handoffId/decision`,
    body: handoffDecisionInput,
    answer: json<HandoffItem>(),
  },
  checkNow: {
    method: 'POST',
    path: `${ownerApplication}/handoffs/:handoffId/look`,
    answer: json<HandoffItem | undefined>(),
  },
} as const satisfies Routes;

export const hubRoutes = {
  read: { method: 'GET', path: `${ownerPrefix}/hapi`, answer: json<HubStatus>(), refreshOn: ['settings'] },
  connect: { method: 'PUT', path: `${ownerPrefix}/hapi`, body: hubInput, answer: json<HubStatus>() },
  disconnect: { method: 'DELETE', path: `${ownerPrefix}/hapi`, answer: json<HubStatus>() },
  setAgentAccess: { method: 'PATCH', path: `${ownerPrefix}/hapi`, body: agentAccessInput, answer: json<HubStatus>() },
  ...mcpEntryRoutes<HubStatus, { machines: unknown[] }>('/hapi'),
} as const satisfies Routes;
