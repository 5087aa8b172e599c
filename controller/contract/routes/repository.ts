import type { Branches } from '../automatic-deployment.ts';
import type { Routes } from '../route.ts';
import { json, ownerApplication } from '../route.ts';
import type { RepositoryAccess } from '../secrets.ts';
import { repositoryTokenInput } from '../secrets.ts';

export const repositoryRoutes = {
  branches: { method: 'GET', path: `${ownerApplication}/repository/branches`, answer: json<Branches>() },
  access: {
    method: 'GET',
    path: `${ownerApplication}/repository/token`,
    answer: json<RepositoryAccess>(),
    refreshOn: ['application'],
  },
  saveToken: { method: 'PUT', path: `${ownerApplication}/repository/token`, body: repositoryTokenInput },
  removeToken: { method: 'DELETE', path: `${ownerApplication}/repository/token` },
} as const satisfies Routes;
