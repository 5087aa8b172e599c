/** Scheduled jobs, which the server's resident runs. */
import { z } from 'zod';
import { limits } from './limits.ts';
import { serviceName } from './logs.ts';

export const scheduleName = z
  .string()
  .trim()
  .regex(/^[A-Za-z\d][\w-]{0,39}$/, 'Give up to 40 letters, digits, dashes and underscores, as in nightly-report');

/** The cron expression, the zone and the service are checked where a schedule is used: see runtime/compose/resident/cron.ts. */
export const scheduleInput = z.strictObject({
  name: scheduleName,
  cron: z.string().trim().min(1).max(200).describe('Five fields, as in "30 4 * * 1-5", or @hourly, @daily and so on.'),
  timezone: z.string().trim().min(1).max(60).optional().describe('Such as Europe/Berlin. Default: UTC.'),
  service: serviceName.optional().describe('In whose running container it runs. Default: the web service.'),
  command: z
    .string()
    .trim()
    .min(1)
    .max(limits.scheduleCommandCharacters)
    .refine((text) => !text.includes('\0'), 'It holds a NUL character')
    .describe('A shell command.'),
  timeoutSeconds: z
    .int()
    .min(1)
    .max(limits.longestScheduleSeconds)
    .optional()
    .describe(`It is ended after this long. Default: ${limits.scheduleSeconds}.`),
});
export type Schedule = z.output<typeof scheduleInput>;

export const runStatuses = {
  succeeded: 'Succeeded',
  failed: 'Failed',
  'timed-out': 'Ran out of time',
  interrupted: 'Cut off',
  stopped: 'Stopped',
  skipped: 'Skipped',
} as const;
export type RunStatus = keyof typeof runStatuses;

export const isFailure = (status: RunStatus): boolean => ['failed', 'timed-out', 'interrupted'].includes(status);

export interface ScheduleRun {
  id: number;
  name: string;
  startedAt: string;
  endedAt: string;
  status: RunStatus;
  /** Null if the command did not run to its end. */
  exitCode: number | null;
  /** Why it did not succeed. */
  reason: string | null;
  /** The number of the release that it ran in. */
  release: number | null;
  /** The call that asked for it, if it was not run by the clock. */
  executionId: string | null;
}

/** The end of what it printed, redacted. */
export type RunWithOutput = ScheduleRun & { output: string };

/** A schedule as the server last showed it. */
export interface ObservedSchedule extends Schedule {
  /** One of the owner's outlasts releases, and takes the place of a release's that has its name. */
  from: 'owner' | 'release';
  paused: boolean;
  nextAt: string | null;
  runningSince: string | null;
}

export interface ScheduleItem extends ObservedSchedule {
  /** Its times in words, such as "At 04:30, Monday through Friday (Europe/Berlin)". */
  when: string;
  /** Newest first. */
  runs: ScheduleRun[];
}

export interface Schedules {
  schedules: ScheduleItem[];
  observedAt: string | null;
  /** Why they are not running, or could not be inspected just now. */
  problem: string | null;
  /** Those that a schedule can name. */
  services: string[];
}
