import { limits } from '../../../contract/limits.ts';
import type { DeploymentKind } from '../../../contract/releases.ts';
import { type MeasureName, type Measures, measureNames } from '../../../contract/watching.ts';
import type { Store } from '../../../store/store.ts';

/** Times here are seconds since 1970. */
export type Totals = { at: number } & Record<MeasureName | `${MeasureName}Count`, number>;

const columns = measureNames.flatMap((name) => [name, `${name}Count`]);
const sums = columns.map((name) => `sum(${name}) AS ${name}`).join();
const insert = `INSERT INTO samples (applicationId, at, ${columns})`;
const orAdd = `ON CONFLICT DO UPDATE SET ${columns.map((name) => `${name} = ${name} + excluded.${name}`)}`;

export function addSample(store: Store, applicationId: string, at: number, measures: Measures): void {
  if (Object.keys(measures).length === 0) return;
  const values = measureNames.flatMap((name) => (measures[name] === undefined ? [0, 0] : [measures[name], 1]));
  const minute = Math.floor(at / 60) * 60;
  store.run(`${insert} VALUES (?, ?, ${columns.map(() => '?')}) ${orAdd}`, applicationId, minute, ...values);
}

/** For a sample that the server took. It counts only in a minute of which Hallvi saw nothing. */
export function fillGap(store: Store, applicationId: string, at: number, measures: Measures): void {
  const sql = 'SELECT 1 FROM samples WHERE applicationId = ? AND at = ?';
  if (!store.get(sql, applicationId, Math.floor(at / 60) * 60)) addSample(store, applicationId, at, measures);
}

/** Adds old minutes into their hour's first row, and forgets old hours. */
export function rollUpSamples(store: Store, applicationId: string, now: number): void {
  const oldMinutes = 'applicationId = @applicationId AND at < @before AND at % 3600 != 0';
  const parameters = { applicationId, before: now - limits.minuteSampleHours * 3_600 };
  store.write(() => {
    store.run(
      `${insert} SELECT applicationId, at - at % 3600, ${sums} FROM samples WHERE ${oldMinutes} GROUP BY 2 ${orAdd}`,
      parameters,
    );
    store.run(`DELETE FROM samples WHERE ${oldMinutes}`, parameters);
    const forgotten = now - limits.sampleDays * 86_400;
    store.run('DELETE FROM samples WHERE applicationId = ? AND at < ?', applicationId, forgotten);
  });
}

/** The steps from `from` on that hold any sample. */
export function totalsByStep(store: Store, applicationId: string, from: number, stepSeconds: number): Totals[] {
  return store.all(
    `SELECT at - (at - @from) % @stepSeconds AS at, ${sums} FROM samples
     WHERE applicationId = @applicationId AND samples.at >= @from GROUP BY 1`,
    { applicationId, from, stepSeconds },
  );
}

/** The steps, counted from `from`, in which it was seen to be up or down. */
export function upByStep(
  store: Store,
  applicationId: string,
  from: number,
  stepSeconds: number,
): { step: number; up: number; count: number }[] {
  return store.all(
    `SELECT cast((at - @from) / @stepSeconds AS INTEGER) AS step, sum(up) AS up, sum(upCount) AS count FROM samples
     WHERE applicationId = @applicationId AND at >= @from AND upCount > 0 GROUP BY 1`,
    { applicationId, from, stepSeconds },
  );
}

/** When deployments took traffic, to mark on the charts. */
export function releasesSince(
  store: Store,
  applicationId: string,
  since: string,
): { at: string; kind: DeploymentKind; number: number }[] {
  return store.all(
    `SELECT coalesce(byGuard ->> 'at', finishedAt) AS at, kind, latest.number FROM
       (SELECT * FROM deployments WHERE applicationId = ? ORDER BY seq DESC LIMIT 200) AS latest
     JOIN executions ON executions.id = executionId WHERE latest.result = 'live' AND at >= ? ORDER BY at`,
    applicationId,
    since,
  );
}
