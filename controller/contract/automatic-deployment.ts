import { z } from 'zod';
import type { Deployment } from './wire.ts';

const deploymentModes = ['automatic', 'manual'] as const;

export const branchName = z
  .string()
  .trim()
  .min(1)
  .max(250)
  .transform((name) => name.replace(/^refs\/heads\//, ''));

export const deploymentSettingsInput = z
  .strictObject({
    mode: z.enum(deploymentModes),
    /** Null goes back to the repository's default. */
    branch: branchName.nullable(),
    paused: z.boolean(),
    intervalSeconds: z.int().min(1).max(86_400),
  })
  .partial();
export type DeploymentSettingsInput = z.output<typeof deploymentSettingsInput>;

/** What `inspect` says of the branch, and what only the owner's screen needs. */
export interface BranchWatch extends Omit<Deployment, 'deployed'> {
  /** What `blocked` says is no fault: someone asked for a rollback. */
  isIntended: boolean;
  intervalSeconds: number;
}

export interface Branches {
  branches: string[];
  /** The one that a release takes when none is named. */
  current: string | null;
}
