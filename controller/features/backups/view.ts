import type { Backups } from '../../contract/backups.ts';
import { Refusal } from '../../contract/refusal.ts';
import { HostFailure } from '../../hosts/host.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import { knownDataMounts, likelyDataMounts } from '../../runtime/compose/backups/data-mounts.ts';
import { repositoryOf } from '../../runtime/compose/backups/scripts.ts';
import type { Application } from '../../store/applications.ts';
import type { Stores } from '../../vault/stores.ts';
import { findStack } from '../releases/queries.ts';
import { lastObserved } from '../releases/running.ts';
import { inspectBackups } from './inspect.ts';
import { type BackupPlan, readBackups } from './queries.ts';
import { backupStatusOf, isOnServer } from './status.ts';

/** Inspects the server, and falls back on what was last seen there. */
export async function backupsView(
  context: Stores & { hosts: Hosts },
  application: Application,
  signal: AbortSignal,
): Promise<Backups> {
  const { store } = context;
  let problem: string | null = null;
  try {
    await inspectBackups(context, application, signal);
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof HostFailure)) throw error;
    problem = error.message;
  }
  const { plan, stopped, seen } = readBackups(store, application.id);
  const likely = likelyDataMounts(lastObserved(store, application)?.services ?? [], plan?.settings);
  const describe = ({ settings }: BackupPlan) => ({
    settings,
    repository: repositoryOf(settings, findStack(store, application.id)?.name ?? ''),
  });
  return {
    plan: plan && { ...describe(plan), onThisServer: isOnServer(plan, application) },
    ...(stopped && !plan && { stoppedPlan: describe(stopped) }),
    standing: backupStatusOf(store, application),
    seen,
    holdings: knownDataMounts(likely, seen?.holdings ?? []),
    problem,
  };
}
