import type { Feature } from '../feature.ts';
import { handlers } from './routes.ts';

/** Reading an application’s calls and its ledger. */
export const historyFeature = { commands: [], handlers } satisfies Feature;
