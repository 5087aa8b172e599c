/** Whether an application's data is safe, from what was last seen. A backup counts once it has been restored. */
import type { BackupRun, BackupStatus, ObservedBackups } from '../../contract/backups.ts';
import { ago } from '../../contract/time.ts';
import type { Application } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { serverOf } from '../releases/running.ts';
import { type BackupPlan, readBackups } from './queries.ts';

const hourMs = 3_600_000;
/** For the run itself, and one more try. */
const leewayMs = 2 * hourMs;

export const isOnServer = (plan: BackupPlan, { host }: Application): boolean =>
  host !== null && plan.server === serverOf(host);

/** Null without a plan. */
export function backupStatusOf(store: Store, application: Application): BackupStatus | null {
  const { plan, seen } = readBackups(store, application.id);
  if (!plan || !seen) return null;
  if (isOnServer(plan, application) && !seen.awaitsRestore) return judgeBackups(plan, seen);
  const lost = isOnServer(plan, application) && !seen.scheduled;
  return {
    tone: lost ? 'bad' : 'warning',
    text: lost ? 'The server no longer has its backup plan' : 'This server has no backups yet',
    nextStep: 'Send /restore latest to bring the data here, or install the plan again to begin afresh.',
  };
}

/** Ages are as of the inspection: time in which Hallvi saw nothing is not held against the server. */
export function judgeBackups({ settings, approvedAt }: BackupPlan, seen: ObservedBackups): BackupStatus {
  const age = (at: string) => Date.parse(seen.observedAt) - Date.parse(at);
  const last = (kind: BackupRun['kind']) => seen.runs.find((run) => run.kind === kind);
  const [backup, drill] = [last('backup'), last('drill')];
  const newest = seen.copies.find(({ kind }) => kind === 'backup');
  const everyMs = settings.everyHours * hourMs;
  const bad = (text: string, nextStep: string): BackupStatus => ({ tone: 'bad', text, nextStep });

  if (backup && !backup.ok) return bad(`The last backup failed. ${firstLine(backup)}`, 'Fix that, then send /backup.');
  if (!seen.scheduled)
    return bad(
      'The container that takes the backups is not running',
      'Install the plan again from the Backups screen.',
    );
  if (age(newest?.at ?? approvedAt) > everyMs + leewayMs) {
    const text = newest ? `The last good backup was ${ago(age(newest.at))}` : 'No backup has been taken';
    return bad(text, 'Send /backup, which says what stops it.');
  }
  if (drill && !drill.ok)
    return bad(`The last restore drill failed. ${firstLine(drill)}`, 'Fix that, then send /backup drill.');
  if (!newest) return { tone: 'unknown', text: 'The first backup has not ended yet' };
  if (age(drill?.at ?? approvedAt) > (drill ? settings.drillEveryDays * 24 * hourMs + everyMs : 0) + leewayMs) {
    const text = drill ? `The last restore drill was ${ago(age(drill.at))}` : 'No backup has ever been restored';
    return { tone: 'warning', text, nextStep: 'Send /backup drill.' };
  }
  const backedUp = `Backed up ${ago(age(newest.at))}`;
  return drill
    ? { tone: 'good', text: `${backedUp}; restored and checked ${ago(age(drill.at))}` }
    : { tone: 'unknown', text: `${backedUp}; not restored yet` };
}

const firstLine = ({ text }: BackupRun) => text.split('\n')[0]?.replace(/\.$/, '');
