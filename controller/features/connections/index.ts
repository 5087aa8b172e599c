import type { Feature } from '../feature.ts';
import { handlers } from './routes.ts';

/** The owner’s accounts at Hetzner, Cloudflare and GitHub. */
export const connectionsFeature = { commands: [], handlers } satisfies Feature;
