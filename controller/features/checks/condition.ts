import { type Downtime, describeDowntime, waysToEnd } from '../../contract/downtime.ts';
import { ago } from '../../contract/time.ts';
import { type Finding, type Incident, isNotice } from '../../contract/watching.ts';
import type { Condition } from '../../contract/wire.ts';
import type { Application } from '../../store/applications.ts';
import { listDowntimes } from '../../store/downtimes.ts';
import { activeRecords, type StoredRecord } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import { kindOf } from './list.ts';
import { openIncidents } from './queries/incidents.ts';
import { type Reading, readWatch } from './queries/watches.ts';
import { currentReading, isStale } from './reading.ts';
import { downtimeKey, isWatched } from './subject.ts';

const freshForMs = 15 * 60_000;

/** What the checks have to say about an application as it is now. An outage does not count during a downtime. */
export function readEvidence(store: Store, application: Application) {
  const watch = readWatch(store, application.id);
  const downtimes = listDowntimes(store, application.id);
  const [downtime] = downtimes;
  const latest = currentReading(watch, application);
  return {
    downtime,
    reading: (latest?.downtimeKey ?? '') === downtimeKey(downtimes) ? latest : null,
    stale: isStale(watch),
    incidents: openIncidents(store, application.id).filter(({ kind }) => !downtime || kind !== 'outage'),
  };
}

export const isOnlyAWarning = ({ kind }: Incident, reading: Reading | null): boolean =>
  reading?.findings.some(({ check, status, notifies }) => check === kind && status === 'warning' && notifies) ?? false;

/** How an application is doing, from its incidents, its checks and its records. The worst comes first. */
export function conditionOf(store: Store, application: Application): Condition {
  const { downtime, reading, stale, incidents } = readEvidence(store, application);
  const failures = incidents.filter((each) => !isNotice(each));
  const incident = failures.find((each) => !isOnlyAWarning(each, reading)) ?? failures[0];
  if (incident) {
    const { kind, title, nextStep, confirmedAt } = incident;
    const observedAt = reading?.streaks[kind] ? reading.at : confirmedAt;
    const tone = isOnlyAWarning(incident, reading) ? 'warn' : 'bad';
    return { tone, text: title, ...(nextStep && { nextStep }), observedAt };
  }

  if (downtime) return duringDowntime(downtime, stale ? null : reading);
  const recorded = withNotice(fromRecords(activeRecords(store, application.id)), incidents.findLast(isNotice));
  if (!reading || recorded.tone === 'bad') return recorded;
  // No round is due for one that is checked only when someone asks, so its latest result is shown, with its age.
  const onRequest = !isWatched(store, application);
  const checked: Condition = stale && !onRequest ? { tone: 'muted', text: 'Not checked lately' } : fromChecks(reading);
  const recordedAt = recorded.observedAt ?? '';
  if (onRequest && recordedAt > reading.at) return recorded;
  if (checked.tone !== 'warn') {
    if (recorded.tone === 'warn') return recorded;
    // What Pi or a release recorded a moment ago is shown when the checks say nothing about the application.
    const isRecent = recordedAt !== '' && (onRequest || Date.now() - Date.parse(recordedAt) < freshForMs);
    const saysMore = recordedAt > reading.at || checked.text === onlyItsServer;
    if (checked.tone === 'muted' && isRecent && saysMore) return recorded;
  }
  return { ...checked, observedAt: reading.at };
}

function withNotice(recorded: Condition, notice: Incident | undefined): Condition {
  if (!notice || recorded.tone === 'bad') return recorded;
  const { title, nextStep, confirmedAt } = notice;
  return { tone: 'warn', text: title, ...(nextStep && { nextStep }), observedAt: confirmedAt };
}

/** It is neither well nor failing. Anything else that the checks saw is added. */
function duringDowntime(downtime: Downtime, reading: Reading | null): Condition {
  const text = describeDowntime(downtime);
  const other = reading?.findings.find(({ status, found }) => /warning|failed/.test(status) && found !== text);
  const nextStep = other?.nextStep ?? waysToEnd[downtime.kind];
  if (!reading || !other) return { tone: 'muted', text, nextStep };
  return { tone: 'warn', text: `${text}. ${other.found}`, nextStep, observedAt: reading.at };
}

const onlyItsServer = 'Only its server is checked';

/** One failed probe may be a blip. A failed backup or a full disk is a fact already. */
export function beforeIncident({ check, status, found }: Finding): string {
  return status === 'failed' && kindOf(check) === 'outage' ? `Unconfirmed: ${found}` : found;
}

function fromChecks({ findings, gap, at }: Reading): Condition {
  const first = (wanted: string) => findings.find(({ status }) => status === wanted);
  // A failure is bad only once it is confirmed, when it is an incident.
  const worrying = first('failed') ?? first('warning');
  if (worrying) {
    const { nextStep } = worrying;
    return { tone: 'warn', text: beforeIncident(worrying), ...(nextStep && { nextStep }) };
  }
  const unknown = first('unknown');
  if (unknown) {
    const text = kindOf(unknown.check) === 'outage' ? `Not checked: ${gap ?? unknown.found}` : unknown.found;
    return { tone: 'muted', text };
  }
  if (!findings.some(({ check }) => check === 'address')) return { tone: 'muted', text: onlyItsServer };
  return checksPassed(at);
}

/** The records are newest first. Without a check that passed, an application is never shown as well. */
function fromRecords(records: StoredRecord[]): Condition {
  if (records.length === 0) return { tone: 'muted', text: 'New application' };

  const failed = records.find((record) => record.status === 'failed') ?? records.find(failureIn);
  if (failed) return fromRecord(failed, 'bad', failureIn(failed) ?? failed.title);
  const warning = records.find((record) => record.status === 'warning');
  if (warning) return fromRecord(warning, 'warn', warning.title);

  const checked = records.filter((record) => record.checks.length > 0);
  if (checked.length === 0) return { tone: 'muted', text: 'Not checked yet' };
  const observedAt = checked
    .flatMap((record) => record.establishedAt ?? [])
    .sort()
    .at(-1);
  return observedAt ? checksPassed(observedAt) : { tone: 'muted', text: 'Recorded, not established' };
}

export function failureIn({ status, title, checks }: StoredRecord): string | undefined {
  const check = checks.find(({ passed }) => !passed);
  return status === 'failed' ? title : check && `Check failed: ${check.name}`;
}

function checksPassed(observedAt: string): Condition {
  const ageMs = Date.now() - Date.parse(observedAt);
  return { tone: 'live', text: ageMs < freshForMs ? 'Checks held' : `Checks held ${ago(ageMs)}`, observedAt };
}

function fromRecord(record: StoredRecord, tone: Condition['tone'], text: string): Condition {
  return {
    tone,
    text,
    ...(record.nextStep && { nextStep: record.nextStep }),
    observedAt: record.establishedAt ?? record.updatedAt,
  };
}
