/** Keeps what the guard found on the server, and the rollback that it made. */
import type { GuardEvidence, GuardReport } from '../../contract/guard.ts';
import { counted, plainText, tail } from '../../contract/text.ts';
import { dateAndTime } from '../../contract/time.ts';
import { findEvent, logEvent } from '../../ledger/history/log.ts';
import { forgetRecord } from '../../ledger/history/records.ts';
import type { Application } from '../../store/applications.ts';
import { activeRecords } from '../../store/records.ts';
import { now, type Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import {
  addDeployment,
  findDeployment,
  findGuarded,
  findStack,
  type StoredDeployment,
  saveGuard,
  saveObserved,
} from '../releases/queries.ts';
import { recordResult } from '../releases/run/result.ts';
import { lastObserved } from '../releases/running.ts';
import { type GuardEvent, pastMoment } from '../resident/report.ts';
import { pathName } from '../traffic/names.ts';

/** The guard judges errors only from this many on. See remote/resident/program/compare.jq. */
const fewestRequests = 20;
const logCharacters = 3_000;

export function takeVerdict(
  { store, vault }: { store: Store; vault: Vault },
  application: Application,
  event: GuardEvent,
): void {
  const guarded = findDeployment(store, application.id, event.deployment);
  if (!guarded?.guard) return;
  const { id, guard, release, executionId } = guarded;
  const at = pastMoment(event.at);
  const isRegression = event.verdict !== 'passed' && event.verdict !== 'ended';
  const evidence = isRegression && event.evidence ? redacted(vault, event.evidence) : undefined;
  const summary = describeVerdict(guarded, event);
  const verdict: GuardReport = {
    release: release.number,
    status: event.verdict,
    summary,
    at,
    ...(hadTooFewRequests(event) && { tooFewRequests: true }),
    ...(evidence && { evidence }),
  };
  // Hallvi may have been off since before the switch.
  recordResult(store, application.id, id, 'live');
  saveGuard(store, application.id, id, { guard: { ...guard, verdict } });
  logEvent(store, application.id, {
    kind: 'observe',
    topic: 'guard',
    subject: id,
    summary: `${summary} That was at ${dateAndTime(at)}.`,
    causes: [findEvent(store, application.id, 'execution', executionId)],
  });
  if (event.verdict !== 'rolled-back' && event.verdict !== 'rollback-failed') return;
  const output = vault.redact(event.steps, { cut: event.stepsCut });
  addRollback(store, guarded, { at, output }, event.verdict === 'rolled-back' ? 'live' : 'failed');
}

function redacted(vault: Vault, found: NonNullable<GuardEvent['evidence']>): GuardEvidence {
  const { requests, failed, before, paths, restarting, log, cut } = found;
  return {
    requests,
    failed,
    before,
    paths: paths.map((it) => ({
      ...it,
      method: vault.redact(it.method).slice(0, 20),
      path: pathName(it.path, vault.redact),
    })),
    restarts: restarting,
    log: tail(plainText(vault.redact(log, { cut })), logCharacters),
  };
}

const hadTooFewRequests = ({ verdict, evidence }: GuardEvent) =>
  verdict === 'passed' && (evidence?.requests ?? 0) < fewestRequests;

function describeVerdict({ release: { number }, guard }: StoredDeployment, event: GuardEvent): string {
  const { verdict, evidence } = event;
  const { requests = 0, failed = 0, restarting } = evidence ?? {};
  if (verdict === 'ended') return `The guard of release ${number} ended early, since it no longer had the traffic.`;
  if (verdict === 'passed')
    return hadTooFewRequests(event)
      ? `The guard saw no restart loop in release ${number}. It had ${counted(requests, 'request')}, too few to judge its errors by.`
      : `The guard found release ${number} no worse than the one before: ${failed} of its last ${requests} requests failed.`;
  const found = restarting
    ? `kept restarting ${restarting.service}`
    : `failed ${failed} of its last ${requests} requests`;
  const old = `release ${guard?.rollback?.release.number}`;
  const endings = {
    regressed: '. It still has the traffic',
    'rolled-back': `, so the server rolled back to ${old}`,
    'rollback-failed': `, and the server’s rollback to ${old} failed`,
  };
  return `Release ${number} ${found}${endings[verdict]}.`;
}

function addRollback(
  store: Store,
  guarded: StoredDeployment,
  byGuard: { at: string; output: string },
  result: 'live' | 'failed',
): void {
  const { applicationId, executionId, server, guard, release } = guarded;
  if (!guard?.rollback) return;
  const { id } = guard.rollback;
  addDeployment(store, {
    ...guard.rollback,
    applicationId,
    executionId,
    kind: 'rollback',
    server,
    replaces: release.number,
  });
  saveGuard(store, applicationId, id, { byGuard });
  recordResult(store, applicationId, id, result);
  // It says that the release which was rolled back is live.
  const record = activeRecords(store, applicationId).find(
    (each) => each.id === findStack(store, applicationId)?.recordId,
  );
  if (result === 'live' && record && record.updatedAt <= byGuard.at) forgetRecord(store, record, []);
}

/** The server may be found running the guard's rollback before its verdict has been read. */
export function noteGuardsRollback(store: Store, applicationId: string, currentId: string): void {
  if (findDeployment(store, applicationId, currentId)) return;
  const guarded = findGuarded(store, applicationId, { rollbackId: currentId });
  if (guarded) addRollback(store, guarded, { at: now(), output: '' }, 'live');
}

/** `currentId` is the deployment that had the traffic when the server was asked. */
export function followGuardsRollback(store: Store, application: Application, currentId: string, askedAt: string): void {
  const observed = lastObserved(store, application);
  if (!observed || observed.currentId === currentId || observed.observedAt > askedAt) return;
  noteGuardsRollback(store, application.id, currentId);
  if (findDeployment(store, application.id, currentId)?.byGuard)
    saveObserved(store, application.id, { ...observed, currentId, imageId: null });
}
