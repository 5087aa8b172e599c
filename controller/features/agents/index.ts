import type { Feature } from '../feature.ts';
import { handlers } from './routes.ts';

/** Setting coding agents up: the shim and MCP entries. */
export const agentsFeature = { commands: [], handlers } satisfies Feature;
