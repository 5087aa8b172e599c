import type { Feature } from '../feature.ts';
import { agentHandlers } from './agent-routes.ts';
import { handlers } from './routes.ts';

/** Sending requests, reading their outcomes, and the owner’s decisions. */
export const conversationsFeature = { commands: [], handlers: [...agentHandlers, ...handlers] } satisfies Feature;
