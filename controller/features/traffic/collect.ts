/** Counts what an application's access log has gained. The place in the log and the tallies commit together. */
import { setImmediate as breathe } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../contract/refusal.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import { type Application, listApplications } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import { findStack } from '../releases/queries.ts';
import { lastObserved, serverOf } from '../releases/running.ts';
import { lineReader } from './lines.ts';
import { type LogPiece, readPiece, startOfLog } from './log-files.ts';
import {
  deleteTalliesBefore,
  findTrafficProgress,
  listTallies,
  type Span,
  saveTally,
  saveTrafficProgress,
  type TrafficProgress,
} from './queries.ts';
import { oldestKept, spans, startOf } from './spans.ts';
import { count, emptyTally, sum, type Tally, toStored } from './tally.ts';

export interface TrafficParts {
  store: Store;
  hosts: Pick<Hosts, 'open'>;
  vault: Pick<Vault, 'redact'>;
}

type Tallies = Record<Span, Map<number, Tally>>;

const pieceTimeoutMs = 120_000;
const longestTurnMs = 5;
/** A smaller difference between the clocks may only be the time that reading took. */
const believedSkewMs = pieceTimeoutMs;
const keptGaps = 50;

/** Only what Hallvi has deployed is behind its proxy. */
export const isProxied = (store: Store, application: Application): boolean =>
  Boolean(lastObserved(store, application)?.currentId);

/**
 * Reads to the end of the log. A failure to read is stored, not thrown. Two at once are safe: the one that finds the
 * progress moved under it leaves the rest to the other.
 */
export async function collectTraffic(
  parts: TrafficParts,
  application: Application,
  signal: AbortSignal,
): Promise<void> {
  const { store, hosts, vault } = parts;
  const { id, host } = application;
  const stack = findStack(store, id);
  if (!host || !stack || !isProxied(store, application)) return;

  for (;;) {
    const stored = findTrafficProgress(store, id);
    const progress = resume(stored, serverOf(host));
    const tallies: Tallies = { hour: new Map(), day: new Map() };
    const patience = AbortSignal.any([signal, AbortSignal.timeout(pieceTimeoutMs)]);
    const piece = await readPiece(hosts.open(host), stack.name, progress.cursor, patience).catch(messageOf);
    if (typeof piece === 'object') await countPiece(piece, progress, tallies, vault.redact);
    else if (piece === undefined) Object.assign(progress, noLog);
    else Object.assign(progress, { state: 'lost', detail: `The log could not be read. ${vault.redact(piece)}` });

    if (signal.aborted || !commit(store, id, stored, progress, tallies) || progress.state !== 'catching-up') return;
  }
}

const noLog = { state: 'no-log', detail: 'The proxy keeps no log of this application yet. /restart starts one.' };

function resume(stored: TrafficProgress | undefined, server: string): TrafficProgress {
  if (stored?.server === server) return structuredClone(stored);
  const nothing = { lastStamp: 0, lastLineAt: null, counted: null, gaps: [], state: 'off' as const, detail: null };
  // It may have moved back to a server whose log has been counted before.
  return { ...nothing, ...structuredClone(stored), server, cursor: startOfLog, seeking: Boolean(stored?.counted) };
}

async function countPiece(
  piece: LogPiece,
  progress: TrafficProgress,
  tallies: Tallies,
  redact: (text: string) => string,
): Promise<void> {
  const now = Date.now();
  const skew = Math.abs(now - piece.serverNow) > believedSkewMs ? now - piece.serverNow : 0;
  const ours = (serverTime: number) => Math.min(serverTime + skew, now);
  const read = lineReader(redact);
  const oldest = { hour: oldestKept('hour', now), day: oldestKept('day', now) };
  progress.counted ??= { from: ours(piece.since), to: ours(piece.since) };
  progress.seeking ||= piece.placeLost;
  const { counted } = progress;
  let overlaps = false;

  /** Counting goes on from `at`. Unless the log reached back to what was counted, the time between is unknown. */
  function foundPlace(at: number): void {
    if (!overlaps && at > counted.to) progress.gaps = [...progress.gaps, { from: counted.to, to: at }].slice(-keptGaps);
    progress.seeking = false;
  }

  let turnEnds = performance.now() + longestTurnMs;
  for (const line of piece.lines.toString().split('\n')) {
    if (performance.now() > turnEnds) {
      await breathe();
      turnEnds = performance.now() + longestTurnMs;
    }
    const request = read(line);
    if (!request) continue;
    const at = ours(request.stamp * 1_000);
    if (progress.seeking && request.stamp <= progress.lastStamp) {
      overlaps = true;
      continue;
    }
    if (progress.seeking) foundPlace(at);
    for (const span of spans) {
      if (at < oldest[span]) continue;
      const start = startOf(span, at);
      const tally = tallies[span].get(start) ?? emptyTally();
      tallies[span].set(start, tally);
      count(tally, request);
    }
    progress.lastStamp = request.stamp;
    progress.lastLineAt = at;
    counted.to = Math.max(counted.to, at);
  }

  if (piece.atEnd && progress.seeking) foundPlace(now);
  if (piece.atEnd) counted.to = now;
  Object.assign(progress, { cursor: piece.next, state: piece.atEnd ? 'live' : 'catching-up', detail: null });
}

function commit(
  store: Store,
  applicationId: string,
  readFrom: TrafficProgress | undefined,
  progress: TrafficProgress,
  tallies: Tallies,
): boolean {
  return store.write(() => {
    const isCurrent = isDeepStrictEqual(findTrafficProgress(store, applicationId), readFrom);
    if (!isCurrent || !listApplications(store).some(({ id }) => id === applicationId)) return false;
    for (const span of spans) {
      for (const [at, added] of tallies[span]) {
        const before = listTallies(store, applicationId, span, at, at + 1).map(({ tally }) => tally);
        // The new entries come first and so win ties, which lets a page rise into a list that is full.
        saveTally(store, applicationId, span, at, toStored(sum(before, added)));
      }
      deleteTalliesBefore(store, applicationId, span, oldestKept(span, Date.now()));
    }
    saveTrafficProgress(store, applicationId, progress);
    if (tallies.day.size > 0 || progress.state !== readFrom?.state) store.announce({ topic: 'traffic', applicationId });
    return true;
  });
}
