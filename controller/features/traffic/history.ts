import type { TrafficCollection, TrafficHistory, TrafficRange, TrafficTotals } from '../../contract/traffic.ts';
import type { Application } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { isProxied } from './collect.ts';
import { findTrafficProgress, listTallies, type Span, type TrafficProgress } from './queries.ts';
import { hourMs, startOf } from './spans.ts';
import { figuresOf, sum, toStored } from './tally.ts';

const shapes: Record<TrafficRange, [Span, number]> = { '24h': ['hour', 24], '7d': ['day', 7], '30d': ['day', 30] };
const listed = 20;

const iso = (at: number) => new Date(at).toISOString();
const isoOrNull = (at: number | null | undefined) => (typeof at === 'number' ? iso(at) : null);

/** What is stored. It asks no server. */
export function trafficHistory(store: Store, application: Application, range: TrafficRange): TrafficHistory {
  const now = Date.now();
  const [span, steps] = shapes[range];
  const progress = findTrafficProgress(store, application.id);
  /** The start of the step that is `back` before the present one. */
  const edge = (back: number, of = span) => startOf(of, now, -back);
  // A day that was counted in another time zone goes to the nearest day of this one.
  const tallies = (from: number, to: number, of = span) => {
    const slack = of === 'day' ? 12 * hourMs : 0;
    return listTallies(store, application.id, of, from - slack, to - slack).map(({ tally }) => tally);
  };

  function totalsOf(figures: ReturnType<typeof figuresOf>, daysBack: number, days: number): TrafficTotals {
    if (span === 'day') return { ...figures, visitors: Math.round(figures.visitors / (days || 1)), visitorsPer: 'day' };
    const { visitors } = sum(tallies(edge(daysBack, 'day'), edge(daysBack - 1, 'day'), 'day')).counts;
    return { ...figures, visitors, visitorsPer: 'today' };
  }

  const parts = Array.from({ length: steps }, (_, step) => {
    const [from, to] = [edge(steps - 1 - step), edge(steps - 2 - step)];
    return { from, stored: tallies(from, to), covered: coveredShare(progress, from, Math.min(to, now)) };
  });
  const whole = sum(parts.flatMap(({ stored }) => stored));
  const { lists, partial } = toStored(whole);
  const [before, start] = [edge(2 * steps - 1), edge(steps - 1)];
  const counted = progress?.counted && progress.counted.to >= start ? progress.counted : null;

  return {
    range,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC',
    collection: collectionOf(progress, isProxied(store, application)),
    series: parts.map(({ from, stored, covered }) => ({ at: iso(from), ...figuresOf(sum(stored)), covered })),
    totals: totalsOf(figuresOf(whole), 0, parts.filter(({ covered }) => covered > 0).length),
    previous:
      coveredShare(progress, before, start) === 1 ? totalsOf(figuresOf(sum(tallies(before, start))), 1, steps) : null,
    pages: lists.pages.slice(0, listed),
    errors: lists.errors.slice(0, listed),
    bots: lists.bots.slice(0, listed),
    partialLists: partial,
    coverage: {
      from: counted && iso(Math.max(counted.from, start)),
      to: counted && iso(counted.to),
      gaps: (progress?.gaps ?? [])
        .filter(({ to }) => to > start)
        .map(({ from, to }) => ({
          from: iso(from),
          to: iso(to),
          why: 'The log of this time was gone before it was read.',
        })),
    },
    sources: [],
    campaigns: [],
    countries: [],
    devices: [],
    browsers: [],
    systems: [],
    goals: [],
    engagement: null,
    vitals: null,
  };
}

function coveredShare(progress: TrafficProgress | undefined, from: number, to: number): number {
  if (!progress?.counted || to <= from) return 0;
  const overlap = (other: { from: number; to: number }) =>
    Math.max(0, Math.min(to, other.to) - Math.max(from, other.from));
  const ms = progress.gaps.reduce((left, gap) => left - overlap(gap), overlap(progress.counted));
  // A step of which anything was seen is not shown as unseen.
  return ms < 1 ? 0 : Math.max(0.001, Math.round((ms / (to - from)) * 1_000) / 1_000);
}

function collectionOf(progress: TrafficProgress | undefined, proxied: boolean): TrafficCollection {
  const from = isoOrNull(progress?.counted?.from);
  const known = { enabledAt: from, disabledAt: null, lastLineAt: isoOrNull(progress?.lastLineAt), storedFrom: from };
  if (!proxied)
    return { ...known, state: 'off', detail: 'Traffic is counted once Hallvi has deployed the application.' };
  return { ...known, state: progress?.state ?? 'catching-up', detail: progress?.detail ?? null };
}
