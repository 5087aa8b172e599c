import type { Feature } from '../feature.ts';
import { handlers } from './routes.ts';

/** Taking Hallvi’s own state to another computer. */
export const exportImportFeature = { commands: [], handlers } satisfies Feature;
