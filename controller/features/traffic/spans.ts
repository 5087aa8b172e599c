import type { Span } from './queries.ts';

export const spans = ['hour', 'day'] as const;
export const hourMs = 3_600_000;

/** Enough for the longest range of each, and the one before it. */
const kept: Record<Span, number> = { hour: 48, day: 60 };

/** The start of the hour or local day that holds `at`, or of the one `steps` later. A day may have 23 or 25 hours. */
export function startOf(span: Span, at: number, steps = 0): number {
  if (span === 'hour') return (Math.floor(at / hourMs) + steps) * hourMs;
  const date = new Date(at);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + steps).getTime();
}

export const oldestKept = (span: Span, now: number): number => startOf(span, now, -kept[span]);
