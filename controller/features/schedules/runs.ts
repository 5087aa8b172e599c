/** Keeps the runs that the server has reported. */

import { limits } from '../../contract/limits.ts';
import { runStatuses, type ScheduleRun } from '../../contract/schedules.ts';
import { plainText, tail } from '../../contract/text.ts';
import { dateAndTime, duration } from '../../contract/time.ts';
import { findEvent, logEvent } from '../../ledger/history/log.ts';
import type { Stores } from '../../vault/stores.ts';
import { findDeployment, findGuarded } from '../releases/queries.ts';
import { pastMoment, type ReportedRun } from '../resident/report.ts';
import { addRun, lastLoggedRun } from './queries.ts';

const hourMs = 3_600_000;

/** Oldest first. If Hallvi `wasAway`, History says of each job what it did meanwhile. */
export function takeRuns(stores: Stores, applicationId: string, runs: ReportedRun[], wasAway: boolean): void {
  const byName = Map.groupBy(runs, ({ name }) => name);
  for (const run of runs) {
    const own = byName.get(run.name) ?? [];
    takeRun(stores, applicationId, run, wasAway && run === own.at(-1) ? ` While Hallvi was away: ${tally(own)}.` : '');
  }
}

/** Such as "58 succeeded, 2 failed". */
function tally(runs: ReportedRun[]): string {
  const groups = Map.groupBy(runs, ({ status }) => runStatuses[status].toLowerCase());
  return [...groups].map(([status, some]) => `${some.length} ${status}`).join(', ');
}

function takeRun({ store, vault }: Stores, applicationId: string, reported: ReportedRun, meanwhile: string): void {
  const { name, status, code, cut, request } = reported;
  // The guard's rollback may not have its row yet.
  const deployment =
    findDeployment(store, applicationId, reported.deployment) ??
    findGuarded(store, applicationId, { rollbackId: reported.deployment })?.guard?.rollback;
  const run = {
    name,
    startedAt: pastMoment(reported.began),
    endedAt: pastMoment(Math.max(reported.began, reported.ended)),
    status,
    exitCode: code,
    reason: plainText(vault.redact(reported.reason)) || null,
    release: deployment?.release.number ?? null,
    executionId: request || null,
    output: tail(
      vault.redact(reported.output, { cut, brokenOff: code === null, printed: true }),
      limits.runOutputBytes,
    ),
  };
  // The ledger keeps everything, so a frequent job gets an event when its result changes, and otherwise one an hour.
  const last = lastLoggedRun(store, applicationId, name);
  const isDue = !last || Date.parse(run.startedAt) - Date.parse(last.startedAt) >= hourMs - 60_000;
  const logged = isDue || request !== '' || meanwhile !== '' || (status !== last.status && status !== 'skipped');
  addRun(store, applicationId, run, logged);
  if (!logged) return;
  logEvent(store, applicationId, {
    kind: 'observe',
    topic: 'schedule',
    subject: name,
    summary: `${describeRun(run)} It began on ${dateAndTime(run.startedAt)}.${meanwhile}`,
    causes: request ? [findEvent(store, applicationId, 'execution', request)] : [],
    mayRepeat: true,
  });
}

export function describeRun({ name, status, reason, startedAt, endedAt }: Omit<ScheduleRun, 'id'>): string {
  const subject = `The scheduled job ${name}`;
  if (status === 'succeeded')
    return `${subject} succeeded in ${duration(Date.parse(endedAt) - Date.parse(startedAt))}.`;
  return `${subject} ${status === 'skipped' ? 'was skipped' : 'did not succeed'}. ${reason}`;
}
