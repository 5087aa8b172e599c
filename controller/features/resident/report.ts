/** Reads what remote/resident/inspect.sh prints. A line that a power cut has left torn counts as missing. */

import { z } from 'zod';
import { type ObservedSchedule, type RunStatus, runStatuses, scheduleInput } from '../../contract/schedules.ts';
import { type WebhookFormat, webhookFormats } from '../../contract/watching.ts';
import { linesAfter, parseJsonLines } from '../../runtime/compose/lines.ts';
import type { ObservedResident } from './queries.ts';

/** A release or a restore may hold a job back for a while. */
const overdueSeconds = 1_800;

const count = z.int().min(0);

const guardEvent = z.object({
  type: z.literal('guard'),
  at: z.number(),
  deployment: z.string(),
  verdict: z.enum(['passed', 'regressed', 'rolled-back', 'rollback-failed', 'ended']),
  /** The output of its rollback. */
  steps: z.string(),
  stepsCut: z.boolean().default(true),
  evidence: z
    .object({
      requests: count,
      failed: count,
      before: z.object({ requests: count, failed: count }),
      paths: z.array(z.object({ method: z.string(), path: z.string(), status: z.int(), count })),
      restarting: z.object({ service: z.string(), count }).nullable(),
      log: z.string().default(''),
      cut: z.boolean().default(false),
    })
    .nullable()
    .catch(null),
});
const incidentStart = z.object({
  type: z.literal('start'),
  at: z.number(),
  id: z.string(),
  kind: z.string(),
  title: z.string(),
  since: z.number(),
  tone: z.enum(['failed', 'warning']),
  told: z.boolean(),
});
const incidentEnd = z.object({
  type: z.literal('end'),
  at: z.number(),
  id: z.string(),
  ending: z.enum(['recovered', 'superseded']),
  told: z.boolean(),
});
const event = z.discriminatedUnion('type', [guardEvent, incidentStart, incidentEnd]);

const run = z.object({
  name: z.string(),
  began: z.number(),
  ended: z.number(),
  status: z.enum(Object.keys(runStatuses) as RunStatus[]),
  code: z.int().nullable(),
  reason: z.string(),
  request: z.string(),
  deployment: z.string(),
  output: z.string(),
  cut: z.boolean(),
});

const measure = z.number().optional();
const sample = z.object({
  at: z.number(),
  up: measure,
  latency: measure,
  cpu: measure,
  memory: measure,
  disk: measure,
});

const watch = z.object({
  name: z.string(),
  applicationId: z.string(),
  seconds: z.number(),
  format: z.enum(Object.keys(webhookFormats) as WebhookFormat[]),
  chatId: z.string().nullable(),
  host: z.string(),
  heartbeatHost: z.string().nullable(),
  digest: z.string(),
});

export type GuardEvent = z.output<typeof guardEvent>;
export type IncidentEvent = z.output<typeof incidentStart | typeof incidentEnd>;
export type ReportedRun = z.output<typeof run>;

export interface Report {
  state: Omit<ObservedResident, 'server' | 'observedAt' | 'isRunning'>;
  /** The deployment that has the traffic. */
  current: string;
  /** Only what comes after the cursors that were given, oldest first. Times are the server's, in seconds since 1970. */
  events: z.output<typeof event>[];
  runs: ReportedRun[];
  samples: z.output<typeof sample>[];
  /** The server's ids of the incidents that are open. */
  open: string[];
  /** The journals have more than one answer holds. */
  hasMore: boolean;
}

const isoOf = (seconds: string | number | undefined): string | null =>
  /^\d{9,11}$/.test(String(seconds)) ? new Date(Number(seconds) * 1_000).toISOString() : null;

/** Nothing, if the server has no resident for this application. */
export function readReport(
  printed: string,
  asked: { stack: string; at: string; cursors: Record<string, number> },
): Report | undefined {
  const lines = printed.split('\n');
  const texts = (word: string) => linesAfter(lines, word);
  const words = (word: string) => texts(word)[0]?.split(' ');
  const [serverNow, current = ''] = words('now') ?? [];
  if (!serverNow) return undefined;

  const cursors = { ...asked.cursors };
  const entries = texts('entry').flatMap((text) => {
    const [, stream = '', number, json = ''] = /^(\S+) (\d+) (.*)$/s.exec(text) ?? [];
    if (!(Number(number) > (cursors[stream] ?? 0))) return [];
    cursors[stream] = Number(number);
    return { stream, json };
  });
  const journal = (start: string) => entries.flatMap(({ stream, json }) => (stream.startsWith(start) ? json : []));

  const listed = (from: ObservedSchedule['from'], word: string) =>
    parseJsonLines(texts(word), z.object({ written: scheduleInput })).map(({ written }): ObservedSchedule => {
      const paused = words(`paused ${written.name}`) !== undefined;
      const nextAt = paused ? null : isoOf(words(`next ${written.name}`)?.[0]);
      return { ...written, from, paused, nextAt, runningSince: isoOf(words(`running ${written.name}`)?.[0]) };
    });
  const own = listed('owner', 'own');
  const released = listed('release', 'released').filter(({ name }) => !own.some((it) => it.name === name));

  const [roundAt, seconds, ...unwell] = words('round') ?? [];
  const roundAge = Math.max(0, Number(serverNow) - Number(roundAt)) * 1_000;
  return {
    state: {
      isNeeded: lines.includes('needed'),
      watch: parseJsonLines(texts('watch'), watch)[0] ?? null,
      round: Number.isFinite(roundAge)
        ? {
            at: new Date(Date.parse(asked.at) - roundAge).toISOString(),
            seconds: Number(seconds),
            unwell: unwell.flatMap((each) => (each.startsWith(`${asked.stack}/`) ? each.split('/').slice(1) : [])),
          }
        : null,
      webhookProblem: texts('webhook-problem')[0] || null,
      heartbeatProblem: texts('heartbeat-problem')[0] || null,
      schedules: [...own, ...released].toSorted((a, b) => a.name.localeCompare(b.name)),
      overdue: [...own, ...released].find(
        ({ nextAt }) => nextAt && Number(serverNow) - Date.parse(nextAt) / 1_000 > overdueSeconds,
      )?.name,
      guarding: texts('guard').map((text) => text.replace(/ .*/, '')),
      cursors,
    },
    current,
    events: parseJsonLines(journal('events'), event),
    runs: parseJsonLines(journal('run-'), run).toSorted((a, b) => a.ended - b.ended),
    samples: parseJsonLines(journal('samples'), sample),
    open: texts('open').map((text) => text.replace(/ .*/, '')),
    hasMore: lines.includes('more'),
  };
}

/** A server whose clock is ahead must not date anything in the future. */
export const pastMoment = (seconds: number): string => new Date(Math.min(seconds * 1_000, Date.now())).toISOString();
