/** Runs the checks in the background. No timer runs while there is nothing to check. */

import type { Hosts } from '../../hosts/hosts.ts';
import { listApplications } from '../../store/applications.ts';
import { isSamePlace } from '../../store/servers.ts';
import type { Vault } from '../../vault/vault.ts';
import { dropIncidents } from './incidents/confirm.ts';
import { keepRounds } from './keep.ts';
import { inspectServerOf, type Observation, observe } from './observe.ts';
import { readWatch } from './queries/watches.ts';
import { judgeRound, type Round } from './round.ts';
import type { SubjectServices } from './subject.ts';
import { isWatched, type Subject, subjectOf } from './subject.ts';

interface CheckServices extends SubjectServices {
  hosts: Hosts;
  vault: Vault;
  log(message: string, error: unknown): void;
}

export interface Schedule {
  /** Checks an application without waiting for its turn. */
  checkSoon(applicationId: string): void;
  close(): void;
}

/** Timers stand still while the computer sleeps, so a long wait is taken in pieces. */
const longestWaitMs = 60_000;
/** How long finished rounds wait for slower ones, to share a commit with them. */
const gatherMs = 1_000;

export function startChecks(services: CheckServices): Schedule {
  const { store } = services;
  const quit = new AbortController();
  /** An application is here from the start of its round until that is stored, so that rounds never pile up. */
  const busy = new Set<string>();
  const wanted = new Set<string>();
  /** Those whose server a screen or a command has just failed to reach. */
  const unreached = new Set<string>();
  /** Also counts a round that could not be stored. */
  const tried = new Map<string, number>();
  let finished: Observation[] = [];
  let timer: NodeJS.Timeout | undefined;
  let gathering: NodeJS.Timeout | undefined;
  let soon = false;

  const report = (error: unknown) => void (quit.signal.aborted || services.log('A round of checks failed', error));

  /** Turns fall on multiples of the interval, so that applications share an inspection, a commit and a waking. */
  function dueAt({ application: { id, updatedAt }, deployment, downtimeKey }: Subject, now: number): number {
    const { reading, checkIntervalSeconds } = readWatch(store, id);
    const last = Math.max(Date.parse(reading?.at ?? updatedAt), tried.get(id) ?? 0);
    const mayBeFixed =
      last === Date.parse(reading?.at ?? '') &&
      deployment !== 'changing' &&
      deployment !== reading?.deployment &&
      reading?.findings.some(({ status }) => status !== 'passed');
    if (wanted.has(id) || last > now + 1_000) return now;
    const isOutdated = deployment !== 'changing' && downtimeKey !== (reading?.downtimeKey ?? '');
    const isBehind = last === Date.parse(reading?.at ?? '') && Object(reading?.memos.resident).hasMore;
    if (mayBeFixed || isOutdated || isBehind) return last + 1_000;
    const intervalMs = checkIntervalSeconds * 1_000;
    return Math.ceil(last / intervalMs + 0.5) * intervalMs;
  }

  /** One that already fails keeps to its interval, since failures in a row open an incident. */
  function seemsWell(applicationId: string): boolean {
    const findings = readWatch(store, applicationId).reading?.findings ?? [];
    return (
      findings.some(({ check, status }) => check === 'server' && status === 'passed') &&
      findings.every(({ status }) => status !== 'failed')
    );
  }

  function plan(): void {
    soon = false;
    const now = Date.now();
    const byServer = new Map<string, Subject[]>();
    let next = Infinity;
    for (const application of listApplications(store).filter(({ id }) => !busy.has(id))) {
      if (!isWatched(store, application)) {
        dropIncidents(store, application.id);
        continue;
      }
      const subject = subjectOf(services, application);
      const due = unreached.delete(application.id) && seemsWell(application.id) ? now : dueAt(subject, now);
      const key = JSON.stringify(application.host);
      if (due > now) next = Math.min(next, due);
      else byServer.set(key, [...(byServer.get(key) ?? []), subject]);
    }
    for (const subjects of byServer.values()) begin(subjects, now);
    if (next < Infinity && !soon) planIn(Math.min(next - Date.now(), longestWaitMs));
  }

  function planIn(ms: number): void {
    clearTimeout(timer);
    if (quit.signal.aborted) return;
    timer = setTimeout(() => {
      try {
        plan();
      } catch (error) {
        report(error);
        planIn(longestWaitMs);
      }
    }, ms);
  }

  /** A burst of changes is one planning. */
  function replan(): void {
    if (!soon) planIn(100);
    soon = true;
  }

  function begin(subjects: Subject[], now: number): void {
    const inspecting = inspectServerOf(services, subjects, { signal: quit.signal, unattended: true });
    for (const subject of subjects) {
      const { id } = subject.application;
      busy.add(id);
      wanted.delete(id);
      tried.set(id, now);
      observe(services, subject, inspecting, quit.signal).then(gather, (error) => {
        report(error);
        busy.delete(id);
        replan();
      });
    }
  }

  function gather(observation: Observation): void {
    if (quit.signal.aborted) return;
    finished.push(observation);
    if (finished.length === busy.size) commit();
    else gathering ??= setTimeout(commit, gatherMs);
  }

  /** One application's fault must not cost the others their round. */
  function judge(observation: Observation): Round[] {
    try {
      return [judgeRound(services, observation)];
    } catch (error) {
      report(error);
      return [];
    }
  }

  function commit(): void {
    const observations = finished;
    clearTimeout(gathering);
    [finished, gathering] = [[], undefined];
    try {
      store.write(() => keepRounds(store, observations.flatMap(judge)));
    } catch (error) {
      report(error);
    }
    for (const { subject } of observations) busy.delete(subject.application.id);
    replan();
  }

  const stopListening = services.hosts.onFailure((server) => {
    for (const { id, host } of listApplications(store))
      if (host && isSamePlace(host, server) && !busy.has(id)) unreached.add(id);
    replan();
  });
  const unsubscribe = store.subscribe(({ topic }) => (topic === 'application' || topic === 'conversation') && replan());
  replan();
  return {
    checkSoon(applicationId) {
      wanted.add(applicationId);
      replan();
    },
    close() {
      quit.abort();
      stopListening();
      unsubscribe();
      clearTimeout(timer);
      clearTimeout(gathering);
    },
  };
}
