import { type Backup, latestBackup } from '../../contract/backups.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { BorrowedBackup } from '../../runtime/compose/backups/scratch-scripts.ts';
import type { ReleaseContext } from '../releases/context.ts';
import { findStack } from '../releases/queries.ts';
import { inspectBackups } from './inspect.ts';
import { readBackups } from './queries.ts';
import { isOnServer } from './status.ts';

/** For another stack to read. The server is asked, since it takes backups by itself. */
export async function newestBackup(context: ReleaseContext): Promise<{ from: BorrowedBackup; backup: Backup }> {
  const { store, application, stop, quit } = context;
  const { id, name, host } = application;
  await inspectBackups(context, application, AbortSignal.any([stop, quit]));
  const { plan, seen } = readBackups(store, id);
  const stack = findStack(store, id)?.name;
  if (!plan || !stack || !host || !isOnServer(plan, application))
    throw new Refusal(
      409,
      `${name} has no backup yet, since no backup plan is in force. Set one up on its Backups screen, or send it /backup plan with a destination.`,
    );
  const backup = latestBackup(seen?.copies ?? []);
  if (!backup) throw new Refusal(409, `${name} has no backup yet. Send it /backup first.`);
  return { from: { host, stack, settings: plan.settings, backup: 'latest' }, backup };
}
