import { limits } from '../../contract/limits.ts';
import { type ChartSpan, chartSpans, type Health, type History, measureNames } from '../../contract/watching.ts';
import type { Application } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { endedIncidents, openIncidents } from './queries/incidents.ts';
import { releasesSince, totalsByStep } from './queries/samples.ts';
import { readWatch } from './queries/watches.ts';
import { currentReading, isStale } from './reading.ts';
import { isWatched } from './subject.ts';

export function health({ store }: { store: Store }, application: Application, span: ChartSpan): Health {
  const { id } = application;
  const watch = readWatch(store, id);
  const { checkIntervalSeconds, investigateIncidents } = watch;
  const reading = currentReading(watch, application);
  return {
    checkIntervalSeconds,
    investigateIncidents,
    watched: isWatched(store, application),
    checkedAt: reading?.at ?? null,
    stale: isStale(watch),
    findings: reading?.findings ?? [],
    incidents: [...openIncidents(store, id), ...endedIncidents(store, id, limits.shownIncidents)],
    history: history(store, id, span, checkIntervalSeconds),
  };
}

/** In a span's usual steps. Any longer, and one check would pass for a large part of the span. */
const longestStep = 5;

const verbs = { deploy: 'Release', rollback: 'Rolled back to release', restart: 'Restarted release' };

function history(store: Store, applicationId: string, span: ChartSpan, intervalSeconds: number): History {
  const [seconds, usualStep] = chartSpans[span];
  // A step shorter than the interval would show a gap between any two checks.
  const stepSeconds = Math.min(Math.ceil(intervalSeconds / usualStep), longestStep) * usualStep;
  const count = Math.ceil(seconds / stepSeconds);
  const from = (Math.floor(Date.now() / 1_000 / stepSeconds) + 1 - count) * stepSeconds;
  const rows = totalsByStep(store, applicationId, from, stepSeconds);
  const byTime = new Map(rows.map((row) => [row.at, row]));
  const steps = Array.from({ length: count }, (_, step) => byTime.get(from + step * stepSeconds));

  const measures = measureNames.map((name) => {
    const mean = (some: typeof steps) => {
      const observed = some.reduce((sum, row) => sum + (row?.[`${name}Count`] ?? 0), 0);
      return observed > 0 ? some.reduce((sum, row) => sum + (row?.[name] ?? 0), 0) / observed : null;
    };
    return [name, { steps: steps.map((row) => mean([row])), mean: mean(steps) }];
  });
  const since = new Date(from * 1_000).toISOString();
  return {
    from: since,
    stepSeconds,
    measures: Object.fromEntries(measures),
    releases: releasesSince(store, applicationId, since).map(({ at, kind, number }) => ({
      at,
      label: `${verbs[kind]} ${number}`,
    })),
  };
}
