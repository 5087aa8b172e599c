/** The servers that Hallvi knows, which outlive their applications. */
import { z } from 'zod';
import type { Cost } from './connections.ts';
import { hostInput, oneLine } from './inputs.ts';
import type { HostAddress } from './owner.ts';
import type { LeftSite } from './sites.ts';

export const serverInput = z.object({
  name: oneLine(80),
  host: hostInput,
  privateAddress: z.union([z.ipv4(), z.ipv6()], 'Give the private address as an IP address.').nullish(),
});

export const serverChange = serverInput.extend({ name: serverInput.shape.name.nullable() }).partial().strict();

export interface ServerItem {
  id: string;
  name: string | null;
  /** How Hallvi reaches it, such as root@203.0.113.7:22. */
  label: string;
  host: HostAddress;
  privateAddress: string | null;
  applications: { id: string; name: string }[];
  costs: Cost[];
  /** If it is in a cluster, the id of the server that has that cluster's applications. */
  clusterOf?: string;
}

export interface ServerList {
  servers: ServerItem[];
  leftSites: LeftSite[];
  /** What removed applications rented, beside those servers. */
  leftCosts: Cost[];
}

/** What a server says of itself now. A figure that it does not give is null. */
export interface ServerUsage {
  observedAt: string;
  /** Why no shell answered. `refused` is about signing in, and not about the server's health. */
  failure: { refused: boolean; message: string } | null;
  /** The load average of five minutes. */
  load: { average: number; cores: number } | null;
  memory: Space | null;
  /** The fuller of the disks that hold the home folder and Docker's data. */
  disk: Space | null;
  /** Null unless a release or a cluster needs Docker there. */
  dockerAnswers: boolean | null;
}

export interface Space {
  percentUsed: number;
  freeBytes: number;
  /** By the limits of the checks. */
  status: 'passed' | 'warning' | 'failed';
}

/** It is billed, and nothing that Hallvi knows runs there. */
export const isIdleRental = ({ applications, costs, clusterOf }: ServerItem): boolean =>
  applications.length === 0 && !clusterOf && costs.length > 0;
