import type { ComposeProject } from '../adoption.ts';
import type { Routes } from '../route.ts';
import { json, ownerApplication } from '../route.ts';

export const adoptionRoutes = {
  projects: {
    method: 'GET',
    path: `${ownerApplication}/compose-projects`,
    answer: json<{ projects: ComposeProject[] }>(),
  },
} as const satisfies Routes;
