import type { Feature } from '../feature.ts';
import { checkImages, updateImages } from './commands.ts';
import { handlers } from './routes.ts';

/** Newer images for the tags that a release pulls, and logins to private registries. */
export const imagesFeature = { commands: [checkImages, updateImages], handlers } satisfies Feature;
