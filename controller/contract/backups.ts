/** A backup plan, and what the owner routes answer about backups. */

import { z } from 'zod';
import { labelled } from './field-labels.ts';

const destinationAdvice =
  'Give the destination as a bucket’s address, such as https://s3.eu-central-1.amazonaws.com/my-bucket, or as a folder on the server, such as /mnt/backups.';

const destination = z
  .string()
  .trim()
  .max(500)
  .transform((text) => text.replace(/^s3:(?=http)/, '').replace(/(?<=.)\/+$/, ''))
  .refine((text) => /^(https?:\/\/([\w.-]+|\[[\da-f:]+\])(:\d+)?)?(\/(?!\.\.?(\/|$))[\w.@+-]+)+$/.test(text), {
    error: destinationAdvice,
  });

const count = (least: number, most: number, usual: number) => z.int().min(least).max(most).default(usual);

export const backupSettings = z.strictObject({
  destination: destination.describe(
    'https://HOST/BUCKET[/PREFIX] for an S3-compatible bucket, or a folder on the server.',
  ),
  region: z
    .string()
    .regex(/^[\w-]{1,40}$/, 'Give it as the provider writes it, such as eu-central-1')
    .optional()
    .describe('Only if the bucket’s provider needs it.'),
  everyHours: count(1, 168, 24),
  atHour: count(0, 23, 3).describe('The hour, in UTC, from which the backups are counted.'),
  keepDaily: count(1, 365, 7),
  keepWeekly: count(0, 520, 4),
  keepMonthly: count(0, 120, 6),
  drillEveryDays: count(1, 90, 7),
  bootInDrills: z.boolean().default(true).describe('False if the application cannot start without the internet.'),
  beforeMigrations: z.boolean().default(true).describe('Back up before each release that migrates.'),
  beforeCommands: z.boolean().default(true).describe('Back up before Pi’s first command that may change data.'),
  exclude: z.array(z.string().max(500)).max(50).default([]).describe('Mounts to leave out, each as SERVICE:/PATH.'),
  stop: z
    .array(z.string().max(200))
    .max(20)
    .default([])
    .describe('Services to stop while their files are copied, for a database that Hallvi cannot dump.'),
  dump: z
    .array(
      z
        .string()
        .max(2_000)
        .regex(/^[\w.-]+:.*\S/s, 'Write a dump command as SERVICE:COMMAND.'),
    )
    .max(20)
    .default([])
    .describe('Each SERVICE:COMMAND runs in that container before its files are copied. Its output is backed up too.'),
});
export type BackupSettings = z.output<typeof backupSettings>;

export const isBucket = (place: string): boolean => !place.startsWith('/');

const key = z
  .string()
  .trim()
  .regex(
    /^[!-~]{1,500}$/,
    'The access key or its secret is empty, or holds a space or an unusual character. Copy it again.',
  );
export const bucketKeyInput = labelled(
  { destination: 'Address of the bucket', secret: 'Its secret' },
  z.object({ destination, keyId: key, secret: key }),
);

const every = (count: number, unit: string) => (count === 1 ? `Every ${unit}` : `Every ${count} ${unit}s`);

export function describeSchedule({ everyHours, atHour, beforeMigrations }: BackupSettings): string {
  const at = `${String(atHour).padStart(2, '0')}:00 UTC`;
  const regular = everyHours % 24 ? every(everyHours, 'hour') : `${every(everyHours / 24, 'day')} at ${at}`;
  return beforeMigrations ? `${regular}, and before a release that migrates` : regular;
}

export function describeDrills({ drillEveryDays, bootInDrills }: BackupSettings): string {
  return `${every(drillEveryDays, 'day')}${bootInDrills ? '' : ', without starting the application'}`;
}

export function describeRetention({ keepDaily, keepWeekly, keepMonthly }: BackupSettings): string {
  return `Every backup for 48 hours, then ${keepDaily} daily, ${keepWeekly} weekly and ${keepMonthly} monthly`;
}

export type Engine = 'postgres' | 'mysql' | 'mongodb' | 'redis';

export const dataMountWords = {
  postgres: 'PostgreSQL, dumped while it runs',
  mysql: 'MySQL or MariaDB, dumped while it runs',
  mongodb: 'MongoDB, dumped while it runs',
  redis: 'Redis, dumped while it runs',
  files: 'Files',
  running: 'A database that is copied while running, and may not open',
  command: 'Copied while running, after a dump command',
  stopped: 'Copied while its service is stopped',
  missing: 'Missing from the backups',
  excluded: 'Left out by the plan',
  system: 'Left out: it belongs to the server',
};

export interface DataMount {
  /** SERVICE:/PATH */
  mount: string;
  how: keyof typeof dataMountWords;
  /** How many SQLite databases were found in it. */
  sqlite: number;
  /** It is in the container itself, and goes when that does. */
  unmounted?: boolean;
}

export const serviceOf = (entry: string): string => entry.slice(0, entry.indexOf(':'));

export interface Backup {
  id: string;
  at: string;
  /** A safety backup is what a restore replaced. */
  kind: 'backup' | 'safety';
  release: number | null;
  commit: string | null;
  bytes: number | null;
  /** Why it is never the latest. It can still be restored by its id. */
  unusable?: string;
  /** What it lacks of the last full backup, in words, and that backup's id. */
  lost?: { what: string; full: string };
}

/** The one that `latest` means. The list is newest first. */
export function latestBackup(backups: Backup[]): Backup | undefined {
  return backups.find(({ kind, unusable }) => kind === 'backup' && !unusable);
}

export interface BackupRun {
  kind: 'backup' | 'drill' | 'restore';
  ok: boolean;
  at: string;
  copy: string;
  text: string;
}

/** What an inspection of the server found. Lists are newest first. */
export interface ObservedBackups {
  observedAt: string;
  /** Whether the container that keeps the schedule is running. */
  scheduled: boolean;
  /** The server takes no backups: the plan is there only for a restore that has not succeeded yet, or is gone. */
  awaitsRestore: boolean;
  running: BackupRun['kind'] | null;
  nextAt: string | null;
  copies: Backup[];
  runs: BackupRun[];
  holdings: DataMount[];
  /** The services whose volumes were seen to be gone. It is cleared by a restore, or a backup that has lost nothing. */
  erased?: { services: string[]; since: string };
  /** The data that a restore replaced has not been uploaded yet. */
  unsent?: boolean;
  /** The server's backup program is from an earlier Hallvi. */
  outdated?: boolean;
}

/** Whether that run left the application with the data of a backup that has lost nothing. */
export function restoredInFull({ kind, ok, copy }: BackupRun, backups: Backup[]): boolean {
  return kind === 'restore' && ok && backups.some((each) => each.id === copy && each.kind === 'backup' && !each.lost);
}

/** What the newest backup has lost, unless the last restore has brought it back. */
export function unacceptedLoss({ copies, runs }: ObservedBackups): Backup['lost'] {
  const newest = latestBackup(copies);
  const restore = runs.find(({ kind, ok, at }) => kind === 'restore' && ok && at > (newest?.at ?? ''));
  return restore && restoredInFull(restore, copies) ? undefined : newest?.lost;
}

export interface BackupStatus {
  tone: 'good' | 'warning' | 'bad' | 'unknown';
  text: string;
  nextStep?: string;
  /** A warning that the owner is notified of, as of a failure. */
  notifies?: true;
  /** The application may be running empty. */
  awaitsData?: true;
}

export interface Backups {
  plan: { settings: BackupSettings; repository: string; onThisServer: boolean } | null;
  /** The plan that was turned off, whose backups can still be restored. */
  stoppedPlan?: { settings: BackupSettings; repository: string };
  standing: BackupStatus | null;
  seen: ObservedBackups | null;
  /** What the running release has that holds data. */
  holdings: DataMount[];
  /** Why the server could not be inspected just now. */
  problem: string | null;
  /** Why the last request failed, if it was about backups and left no run on the server to say so. */
  lastFailure?: string | null;
}
