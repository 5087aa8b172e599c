import { z } from 'zod';
import { recipeInput } from '../recipe.ts';
import type { DeploymentDetail, Deployments, ObservedServices, RecipeSaved, UnkeptData } from '../releases.ts';
import type { Routes } from '../route.ts';
import { json, numberInQuery, ownerApplication } from '../route.ts';

export const releaseRoutes = {
  deployments: {
    method: 'GET',
    path: `${ownerApplication}/deployments`,
    query: z.object({ count: numberInQuery('count') }),
    answer: json<Deployments>(),
    refreshOn: ['application', 'conversation'],
  },
  deployment: {
    method: 'GET',
    path: `${ownerApplication}/deployments/:deploymentId`,
    answer: json<DeploymentDetail>(),
    refreshOn: ['conversation', 'output'],
  },
  saveRecipe: { method: 'PUT', path: `${ownerApplication}/recipe`, body: recipeInput, answer: json<RecipeSaved>() },
  services: { method: 'GET', path: `${ownerApplication}/services`, answer: json<ObservedServices>() },
  /** Docker compares each container with its image, so this takes longer than `services`. */
  unkeptData: { method: 'GET', path: `${ownerApplication}/services/unkept`, answer: json<{ unkept: UnkeptData[] }>() },
} as const satisfies Routes;
