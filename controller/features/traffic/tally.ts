import { limits } from '../../contract/limits.ts';
import type { TrafficFigures, TrafficItem } from '../../contract/traffic.ts';
import type { LoggedRequest } from './lines.ts';
import type { StoredTally } from './queries.ts';

/** The requests of one stretch of time, added up. */
export interface Tally extends Omit<StoredTally, 'lists'> {
  lists: Record<keyof StoredTally['lists'], Map<string, TrafficItem>>;
}

/** Each step of the latency scale is a tenth longer than the last, from 1 ms. Stored tallies depend on it. */
const growth = 1.1;
const lastStep = 116;

export const emptyTally = (): Tally => ({
  counts: { requests: 0, views: 0, visitors: 0, errors: 0, errorVisitors: 0, bots: 0 },
  latency: {},
  lists: { pages: new Map(), errors: new Map(), bots: new Map() },
  partial: false,
});

export function count({ counts, latency, lists }: Tally, { ms, bot, page, error, arrival }: LoggedRequest): void {
  const visitors = Number(arrival);
  counts.requests++;
  if (ms !== null) {
    const step = Math.min(Math.ceil(Math.log(Math.max(ms, 1)) / Math.log(growth)), lastStep);
    latency[step] = (latency[step] ?? 0) + 1;
  }
  if (bot) {
    counts.bots++;
    addItem(lists.bots, { key: bot, count: 1, visitors: 0 });
  }
  if (page) {
    counts.views++;
    counts.visitors += visitors;
    addItem(lists.pages, { key: page, count: 1, visitors });
  }
  if (error) {
    counts.errors++;
    counts.errorVisitors += visitors;
    addItem(lists.errors, { key: error, count: 1, visitors });
  }
}

export function sum(parts: StoredTally[], into: Tally = emptyTally()): Tally {
  for (const { counts, latency, lists, partial } of parts) {
    for (const name of Object.keys(counts) as (keyof typeof counts)[]) into.counts[name] += counts[name];
    for (const [step, requests] of Object.entries(latency)) into.latency[+step] = (into.latency[+step] ?? 0) + requests;
    for (const name of ['pages', 'errors', 'bots'] as const)
      for (const item of lists[name]) addItem(into.lists[name], item);
    into.partial ||= partial;
  }
  return into;
}

/** Each list is cut to its most frequent entries, so no variety of paths makes it larger. */
export function toStored({ lists, partial, ...rest }: Tally): StoredTally {
  const top = (list: Map<string, TrafficItem>) =>
    [...list.values()].sort((a, b) => b.count - a.count).slice(0, limits.trafficNames);
  return {
    ...rest,
    lists: { pages: top(lists.pages), errors: top(lists.errors), bots: top(lists.bots) },
    partial: partial || Object.values(lists).some(({ size }) => size > limits.trafficNames),
  };
}

export function figuresOf({ counts, latency }: Tally): TrafficFigures {
  // Whole-number keys come in ascending order.
  const steps = Object.entries(latency);
  let left = Math.ceil((steps.reduce((all, [, requests]) => all + requests, 0) * 95) / 100);
  for (const [step, requests] of steps) {
    left -= requests;
    if (left > 0) continue;
    const p95AtLeast = +step === lastStep;
    return { ...counts, p95Ms: Math.round(growth ** (+step - Number(p95AtLeast))), p95AtLeast };
  }
  return { ...counts, p95Ms: null, p95AtLeast: false };
}

function addItem(list: Map<string, TrafficItem>, item: TrafficItem): void {
  const known = list.get(item.key);
  if (!known) return void list.set(item.key, { ...item });
  known.count += item.count;
  known.visitors += item.visitors;
}
