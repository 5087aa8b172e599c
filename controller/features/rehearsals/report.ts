/** What a rehearsal found, from its job's output, and in words. */
import { z } from 'zod';
import type { DeploymentStep } from '../../contract/releases.ts';
import { counted } from '../../contract/text.ts';

const compared = z.object({
  backup: z.string(),
  /** How many tables the backup had. */
  counted: z.int(),
  rowsGained: z.int(),
  rowsLost: z.int(),
  /** How many tables are new, gone, or have another number of rows. `tables` has the first 50, those that lost most first. */
  changed: z.int(),
  tables: z.array(
    z.object({
      service: z.string(),
      database: z.string(),
      table: z.string(),
      before: z.int().nullable(),
      after: z.int().nullable(),
    }),
  ),
  /** What the backup holds and the release has no place for, such as `web:/data`. It is neither tried nor counted. */
  unused: z.array(z.string()),
});

export const rehearsalResult = compared.extend({
  commit: z.string(),
  /** Starting is null if the backup plan says that the application cannot start without the internet. */
  seconds: z.object({ migration: z.int().nullable(), start: z.int().nullable() }),
  /** Whether the other services that run the new code stay up. Null if there are none, or they were not started. */
  workersStayUp: z.boolean().nullable(),
  /** Whether the running release starts on the migrated data. Null if that could not be tried. */
  rollbackStarts: z.boolean().nullable(),
});
export type Report = z.output<typeof rehearsalResult>;

/** A migration may print a line that looks like a step, so the last step of that name is taken. */
const stepNamed = (steps: DeploymentStep[], name: string) => steps.findLast((step) => step.name === name);

export function readReport(steps: DeploymentStep[], commit: string): Report {
  function passed(name: string): boolean | null {
    const step = stepNamed(steps, name);
    return step ? step.status === 'done' : null;
  }
  return {
    ...compared.parse(JSON.parse(stepNamed(steps, 'Report')?.output ?? 'null')),
    commit,
    seconds: {
      migration: stepNamed(steps, 'Migrate')?.seconds ?? null,
      start: stepNamed(steps, 'Start the new code')?.seconds ?? null,
    },
    workersStayUp: passed('Start the workers'),
    rollbackStarts: passed('Start the old code'),
  };
}

/** The output of the steps that may fail without failing the rehearsal. */
export function findingsOf(steps: DeploymentStep[]): string[] {
  return ['Start the workers', 'Prepare the old code', 'Start the old code']
    .map((name) => stepNamed(steps, name))
    .flatMap((step) => (step?.status === 'failed' ? step.output : []));
}

function describeTables({ tables, changed, counted: total }: Report): string[] {
  if (changed === 0)
    return [
      total > 0
        ? total === 1
          ? 'Its one table neither gained nor lost a row.'
          : `None of the ${total} tables gained or lost a row.`
        : 'It was given no table that Hallvi can count.',
    ];
  const lines = tables.slice(0, 15).map(({ service, database, table, before, after }) => {
    const name = `${table} (${service} ${database})`;
    if (before === null) return `${name} is new, with ${counted(after ?? 0, 'row')}.`;
    if (after === null) return `${name} is gone, with its ${counted(before, 'row')}.`;
    return `${name} ${after < before ? 'lost' : 'gained'} ${counted(Math.abs(after - before), 'row')}, and has ${after}.`;
  });
  return changed > lines.length ? [...lines, `${counted(changed - lines.length, 'more table')} changed.`] : lines;
}

/** Why the release may fail although its rehearsal passed. */
export function doubtsOf({ workersStayUp, unused }: Report): string[] {
  return [
    workersStayUp === false &&
      'A worker did NOT stay up on the new code. Unless it only lacked a route out, the release would fail.',
    unused.length > 0 &&
      `The release has no place for the data of ${unused.join(', ')}, so it was tried WITHOUT that, whose rows are not counted.`,
  ].filter((doubt) => doubt !== false);
}

export function describeReport(report: Report): string[] {
  const { seconds, rollbackStarts } = report;
  const time = (taken: number | null) => (taken === 0 ? 'under a second' : `${taken ?? 'an unknown number of'} s`);
  const started =
    seconds.start === null
      ? 'The application was not started, as the backup plan says of drills.'
      : `The new code started in ${time(seconds.start)}.`;
  const rollback =
    rollbackStarts === null
      ? 'Whether a rollback would start is not known.'
      : `A rollback would ${rollbackStarts ? 'start: the running release was healthy' : 'NOT start: the running release was not healthy'} on the result.`;
  return [
    `The migration took ${time(seconds.migration)}. ${started}`,
    ...doubtsOf(report),
    ...describeTables(report),
    rollback,
  ];
}
