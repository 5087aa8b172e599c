import type { Feature } from '../feature.ts';
import { handlers } from './routes.ts';

/** The model that Pi runs on. */
export const modelFeature = { commands: [], handlers } satisfies Feature;
