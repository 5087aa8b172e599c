import { type Uptime, uptimeSteps } from '../../contract/watching.ts';
import { listApplications } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { upByStep } from './queries/samples.ts';

const stepSeconds = 86_400 / uptimeSteps;

/** The last day of every application. */
export function uptime(store: Store): Uptime {
  const from = (Math.floor(Date.now() / 1_000 / stepSeconds) + 1 - uptimeSteps) * stepSeconds;
  const days = listApplications(store).flatMap(({ id }) => {
    const rows = upByStep(store, id, from, stepSeconds).filter(({ step }) => step < uptimeSteps);
    if (rows.length === 0) return [];
    const steps = Array<number | null>(uptimeSteps).fill(null);
    for (const { step, up, count } of rows) steps[step] = up / count;
    const sum = (field: 'up' | 'count') => rows.reduce((total, row) => total + row[field], 0);
    return [[id, { steps, mean: sum('up') / sum('count') }]];
  });
  return { from: new Date(from * 1_000).toISOString(), stepSeconds, applications: Object.fromEntries(days) };
}
