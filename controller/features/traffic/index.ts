import type { Feature } from '../feature.ts';
import { readTraffic } from './command.ts';
import { handlers } from './routes.ts';

/** Requests, counted from the proxy’s log. */
export const trafficFeature = { commands: [readTraffic], handlers } satisfies Feature;
