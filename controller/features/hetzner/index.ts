import type { Feature } from '../feature.ts';
import { listServerOffers, rentServer } from './rent-server.ts';
import { hetznerRequest } from './request-command.ts';
import { handlers } from './routes.ts';

/** Renting from Hetzner, and what that costs. */
export const hetznerFeature = { commands: [listServerOffers, rentServer, hetznerRequest], handlers } satisfies Feature;
