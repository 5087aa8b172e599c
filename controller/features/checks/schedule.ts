/** Runs the checks in the background. No timer runs while there is nothing to check. */

import type { HostAddress } from '../../contract/owner.ts';
import { raisesIncident } from '../../contract/watching.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import { listApplications } from '../../store/applications.ts';
import { isSamePlace } from '../../store/servers.ts';
import type { Vault } from '../../vault/vault.ts';
import { deploymentRecord } from '../releases/records.ts';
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
  /** Takes word of how a server is, and checks at once each application whose last round says otherwise. */
  hearOf(server: HostAddress, isWell: boolean): void;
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
  /** By application: whether a screen or a command has just found its server well. */
  const heard = new Map<string, boolean>();
  /** Their rounds run out of turn, and bring no incident nearer. */
  const outOfTurn = new Set<string>();
  /** The turns that were due when such a round ran, which it must not put off. */
  const keptTurns = new Map<string, number>();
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
      reading?.findings.some(({ status }) => status !== 'passed') &&
      (deployment !== reading.deployment || hasEndedBetween(id, last, now));
    if (wanted.has(id) || last > now + 1_000) return now;
    const isOutdated = deployment !== 'changing' && downtimeKey !== (reading?.downtimeKey ?? '');
    const isBehind = last === Date.parse(reading?.at ?? '') && Object(reading?.memos.resident).hasMore;
    if (mayBeFixed || isOutdated || isBehind) return last + 1_000;
    const intervalMs = checkIntervalSeconds * 1_000;
    return Math.ceil(last / intervalMs + 0.5) * intervalMs;
  }

  /** A deployment that fails, or is recovered after its server was lost, puts the old release back in order. */
  function hasEndedBetween(applicationId: string, from: number, to: number): boolean {
    const endedAt = Date.parse(deploymentRecord(store, applicationId)?.establishedAt ?? '');
    return endedAt > from && endedAt <= to;
  }

  function isContradicted(applicationId: string): boolean {
    const isWell = heard.get(applicationId);
    if (!heard.delete(applicationId)) return false;
    const findings = readWatch(store, applicationId).reading?.findings ?? [];
    return (
      isWell === findings.some(({ check, status }) => (check === 'server' ? status !== 'passed' : status === 'failed'))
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
      const due = Math.min(dueAt(subject, now), keptTurns.get(application.id) ?? Infinity);
      if (isContradicted(application.id) && due > now) {
        outOfTurn.add(application.id);
        keptTurns.set(application.id, due);
      } else if (due <= now) keptTurns.delete(application.id);
      const key = JSON.stringify(application.host);
      if (due > now && !outOfTurn.has(application.id)) next = Math.min(next, due);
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
        end(id);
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
      store.write(() => {
        const rounds = observations.flatMap(judge);
        const counts = ({ applicationId, findings }: Round) =>
          !outOfTurn.has(applicationId) || !findings.some(raisesIncident);
        keepRounds(store, rounds.filter(counts));
        keepRounds(
          store,
          rounds.filter((round) => !counts(round)),
          false,
        );
      });
    } catch (error) {
      report(error);
    }
    for (const { subject } of observations) end(subject.application.id);
  }

  function end(applicationId: string): void {
    busy.delete(applicationId);
    outOfTurn.delete(applicationId);
    replan();
  }

  function hearOf(server: HostAddress, isWell: boolean): void {
    for (const { id, host } of listApplications(store))
      if (host && isSamePlace(host, server) && !busy.has(id)) heard.set(id, isWell);
    replan();
  }

  const stopListening = services.hosts.onContact(hearOf);
  const unsubscribe = store.subscribe(({ topic }) => (topic === 'application' || topic === 'conversation') && replan());
  replan();
  return {
    checkSoon(applicationId) {
      wanted.add(applicationId);
      replan();
    },
    hearOf,
    close() {
      quit.abort();
      stopListening();
      unsubscribe();
      clearTimeout(timer);
      clearTimeout(gathering);
    },
  };
}
