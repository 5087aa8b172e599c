import type { Feature } from '../feature.ts';
import { handlers } from './routes.ts';

/** The sample application, which is a program of its own. */
export const sampleFeature = { commands: [], handlers } satisfies Feature;
