import type { Hosts } from '../../hosts/hosts.ts';
import type { JobWatch } from '../../hosts/job.ts';
import type { Sources } from '../../providers/git/sources.ts';
import type { Application } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';

export interface ReleaseContext {
  store: Store;
  vault: Vault;
  hosts: Hosts;
  sources: Sources;
  application: Application;
  stop: AbortSignal;
  quit: AbortSignal;
}

export interface DeploymentContext extends ReleaseContext, JobWatch {
  executionId: string;
  operation: { seq: number };
}

/** Once a job has ended, Stop no longer applies. */
export type ConclusionContext = Omit<DeploymentContext, 'stop' | 'onOutput'>;
