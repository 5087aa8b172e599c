/** Whether an application's data is safe, from what was last seen. A backup counts once it has been restored. */
import {
  type BackupRun,
  type BackupStatus,
  latestBackup,
  type ObservedBackups,
  serviceOf,
  unacceptedLoss,
} from '../../contract/backups.ts';
import { waysToEnd } from '../../contract/downtime.ts';
import { ago, calendarDay } from '../../contract/time.ts';
import type { Application } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { findStop } from '../downtime/stopped.ts';
import { serverOf } from '../releases/running.ts';
import { type BackupPlan, readBackups } from './queries.ts';

const hourMs = 3_600_000;
/** For the run itself, and one more try. */
const leewayMs = 2 * hourMs;

export const isOnServer = (plan: BackupPlan, { host }: Application): boolean =>
  host !== null && plan.server === serverOf(host);

/** Further ahead than two clocks differ. */
export const isAhead = (at: string, now: string): boolean => Date.parse(at) - Date.parse(now) > hourMs;

/** Null without a plan, unless the application runs without the data that its old backups have. */
export function backupStatusOf(store: Store, application: Application): BackupStatus | null {
  const { plan, stopped, seen } = readBackups(store, application.id);
  if (!seen) return null;
  const stop = findStop(store, application.id);
  if (stop)
    return plan && { tone: 'unknown', text: 'Paused while the application is stopped', nextStep: waysToEnd.down };
  if (!plan) return stopped && lacksBackedUpData(stopped, seen, application);
  if (isOnServer(plan, application) && !seen.awaitsRestore) return judgeBackups(plan, seen);
  const lost = isOnServer(plan, application) && !seen.scheduled;
  return {
    tone: lost ? 'bad' : 'warning',
    text: lost ? 'The server no longer has its backup plan' : 'This server has no backups yet',
    nextStep: `Send /restore ${fullest(seen)} to bring the data here, or install the plan again to begin afresh.`,
    awaitsData: true,
  };
}

function lacksBackedUpData(stopped: BackupPlan, seen: ObservedBackups, application: Application): BackupStatus | null {
  const hasMoved = application.host !== null && (stopped.awaitsRestore || !isOnServer(stopped, application));
  if (!latestBackup(seen.copies) || !(hasMoved || seen.erased)) return null;
  const nextStep = `Send /restore ${fullest(seen)} to get it back, or /backup accept to go on without it.`;
  const status =
    seen.erased && !hasMoved
      ? bad(describeErased(seen.erased.services), nextStep)
      : warning('This server has none of the data that the backups have', nextStep);
  return { ...status, awaitsData: true };
}

const describeErased = (services: string[]): string =>
  `The volumes of ${services.join(' and ')} were deleted or replaced, and the data has not been restored`;

/** Ages are as of the inspection: time in which Hallvi saw nothing is not held against the server. */
export function judgeBackups(plan: BackupPlan, seen: ObservedBackups): BackupStatus {
  if (seen.erased)
    return {
      ...bad(
        describeErased(seen.erased.services),
        `Send /restore ${fullest(seen)}. To go on without that data, send /restart, /backup and /backup accept.`,
      ),
      awaitsData: true,
    };
  const facts = factsOf(plan, seen);
  const status = faultIn(facts) ?? doubtAbout(facts) ?? proofOf(facts);
  return seen.running === 'restore' ? { ...status, awaitsData: true } : status;
}

const fullest = ({ copies }: ObservedBackups) => latestBackup(copies)?.lost?.full ?? 'latest';

function factsOf({ settings, approvedAt }: BackupPlan, seen: ObservedBackups) {
  const runs = seen.runs.filter(({ at }) => !isAhead(at, seen.observedAt));
  return {
    seen,
    settings,
    approvedAt,
    age: (at: string) => Math.max(0, Date.parse(seen.observedAt) - Date.parse(at)),
    everyMs: settings.everyHours * hourMs,
    newest: latestBackup(seen.copies),
    backup: runs.find(({ kind }) => kind === 'backup'),
    // A restore that passed has done all that a drill does.
    drill: runs.find(({ kind, ok }) => kind === 'drill' || (kind === 'restore' && ok)),
    clockIsAhead: runs.length < seen.runs.length,
  };
}
type Facts = ReturnType<typeof factsOf>;

const bad = (text: string, nextStep: string): BackupStatus => ({ tone: 'bad', text, nextStep });
const warning = (text: string, nextStep: string): BackupStatus => ({ tone: 'warning', text, nextStep });
const setClock = 'Check the clocks of the server and of this computer, then send /backup.';

function faultIn({
  seen,
  approvedAt,
  age,
  everyMs,
  newest,
  backup,
  drill,
  clockIsAhead,
}: Facts): BackupStatus | undefined {
  if (backup && !backup.ok) return bad(`The last backup failed. ${firstLine(backup)}`, 'Fix that, then send /backup.');
  if (!seen.scheduled)
    return bad(
      'The container that takes the backups is not running',
      'Install the plan again from the Backups screen.',
    );
  if (age(newest?.at ?? approvedAt) > everyMs + leewayMs) {
    const text = newest ? `The last good backup was ${ago(age(newest.at))}` : 'No backup has been taken';
    // As after a long stop.
    if (seen.running === 'backup') return warning(`${text}, and one is under way`, 'Wait for it to end.');
    return bad(text, clockIsAhead ? setClock : 'Send /backup, which says what stops it.');
  }
  if (drill && !drill.ok)
    return bad(`The last restore drill failed. ${firstLine(drill)}`, 'Fix that, then send /backup drill.');
  return undefined;
}

/** The backups are being taken, but may not be what the owner takes them for. */
function doubtAbout({ seen, everyMs, clockIsAhead }: Facts): BackupStatus | undefined {
  const lost = unacceptedLoss(seen);
  if (lost) {
    const nextStep = `Send /restore ${lost.full} to get it back, or /backup accept if that was meant.`;
    return { ...warning(`The newest backup has lost ${lost.what}`, nextStep), notifies: true };
  }
  const missing = seen.holdings.filter(({ how }) => how === 'missing').map(({ mount }) => mount);
  if (missing.length > 0) {
    const nextStep = 'Keep it in a volume, or leave it out of the plan.';
    return { ...warning(`The backups are missing the data in ${missing.join(' and ')}`, nextStep), notifies: true };
  }
  if (clockIsAhead) return warning('The last backup is dated in the future', setClock);
  if (seen.nextAt && Date.parse(seen.nextAt) - Date.parse(seen.observedAt) > everyMs + leewayMs)
    return warning(`The next backup is not due until ${calendarDay(seen.nextAt)}`, setClock);
  if (seen.unsent && !seen.running)
    return warning('The data that a restore replaced has not been uploaded', 'Send /backup, which uploads it.');
  if (seen.outdated)
    return warning(
      'The server’s backup program is an earlier Hallvi’s, which does not notice lost data',
      'Choose Change on the Backups screen, and propose the plan again.',
    );
  return undefined;
}

function proofOf({ seen, settings, approvedAt, age, everyMs, newest, drill }: Facts): BackupStatus {
  if (!newest) return { tone: 'unknown', text: 'The first backup has not ended yet' };
  if (age(drill?.at ?? approvedAt) > (drill ? settings.drillEveryDays * 24 * hourMs + everyMs : 0) + leewayMs) {
    const text = drill ? `The last restore drill was ${ago(age(drill.at))}` : 'No backup has ever been restored';
    return warning(text, 'Send /backup drill.');
  }
  const backedUp = `Backed up ${ago(age(newest.at))}`;
  if (!drill) return { tone: 'unknown', text: `${backedUp}; not restored yet` };
  const live = new Set(seen.holdings.filter(({ how }) => how === 'running').map(({ mount }) => serviceOf(mount)));
  const caveat = live.size > 0 ? `; ${[...live].join(' and ')} copied while running` : '';
  return { tone: 'good', text: `${backedUp}; restored and checked ${ago(age(drill.at))}${caveat}` };
}

const firstLine = ({ text }: BackupRun) => text.split('\n')[0]?.replace(/\.$/, '');
