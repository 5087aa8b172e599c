import { counted } from './text.ts';

/** An age in words, such as "3 hours ago". */
export function ago(ms: number): string {
  const units = [
    ['day', 86_400_000],
    ['hour', 3_600_000],
    ['minute', 60_000],
  ] as const;
  const [name, size] = units.find(([, unitMs]) => ms >= unitMs) ?? [];
  if (!name || !size) return 'just now';
  return `${counted(Math.floor(ms / size), name)} ago`;
}

const calendar = { day: 'numeric', month: 'short', year: 'numeric' } as const;

/** For a sentence, such as "1 Mar 2025, 14:05 CET". It names the zone, since it may be read in another. */
export function dateAndTime(at: string | number): string {
  return new Date(at).toLocaleString('en-GB', {
    ...calendar,
    hour: '2-digit',
    minute: '2-digit',
    timeZoneName: 'short',
  });
}

/** For a sentence, such as "1 Mar 2025". */
export function calendarDay(at: string | number): string {
  return new Date(at).toLocaleDateString('en-GB', calendar);
}

/** A length of time, such as "0.4 s" or "2 min 5 s". */
export function duration(ms: number): string {
  const seconds = Math.round(ms / 1_000);
  if (ms < 9_950) return `${(Math.max(ms, 0) / 1_000).toFixed(1)} s`;
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  const parts =
    minutes < 60 ? [`${minutes} min`, `${seconds % 60} s`] : [`${Math.floor(minutes / 60)} h`, `${minutes % 60} min`];
  return parts.filter((part) => !part.startsWith('0')).join(' ');
}

/** How long an answer took, such as "85 ms" or "1.5 s". */
export function responseTime(ms: number): string {
  return ms < 1_000 ? `${Math.round(ms)} ms` : `${+(ms / 1_000).toFixed(1)} s`;
}
