import type { BranchWatch } from '../automatic-deployment.ts';
import { deploymentSettingsInput } from '../automatic-deployment.ts';
import type { Routes } from '../route.ts';
import { json, ownerApplication } from '../route.ts';

export const autoDeployRoutes = {
  read: {
    method: 'GET',
    path: `${ownerApplication}/deployment-settings`,
    answer: json<BranchWatch>(),
    refreshOn: ['application', 'conversation'],
  },
  change: {
    method: 'PATCH',
    path: `${ownerApplication}/deployment-settings`,
    body: deploymentSettingsInput,
    answer: json<BranchWatch>(),
  },
  checkNow: { method: 'POST', path: `${ownerApplication}/deployment-settings/look`, answer: json<BranchWatch>() },
} as const satisfies Routes;
