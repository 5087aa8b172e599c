import type { Routes } from '../route.ts';
import { json, ownerApplication } from '../route.ts';

export interface ClusterServer {
  id: string;
  name: string;
  privateAddress: string | null;
  /** `unknown` when the first server does not answer, or the cluster has lost its quorum. One that is `cut-off` runs, but its containers cannot be reached. */
  state: 'ready' | 'drained' | 'cut-off' | 'down' | 'unknown';
  isManager: boolean | null;
  /** The service of each of this application's replicas there. */
  replicas: string[];
}

export interface ClusterStatus {
  /** The application's own comes first. Empty if it has no cluster. */
  servers: ClusterServer[];
  /** Why their states are unknown. */
  problem: string | null;
  /** Its own server does not answer, with or without a cluster. One that refuses the sign-in has answered. */
  isUnreachable: boolean;
  observedAt: string;
}

export const clusterRoutes = {
  status: {
    method: 'GET',
    path: `${ownerApplication}/cluster`,
    answer: json<ClusterStatus>(),
    refreshOn: ['settings'],
  },
} as const satisfies Routes;
