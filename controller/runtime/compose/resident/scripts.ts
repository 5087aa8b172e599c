/** What Hallvi runs on a server for its resident. remote/resident/program/main.sh describes that program. */
import { limits } from '../../../contract/limits.ts';
import type { Schedule } from '../../../contract/schedules.ts';
import type { WebhookFormat } from '../../../contract/watching.ts';
import { withParameters } from '../../../hosts/parameters.ts';
import changeSchedule from '../../../remote/resident/change-schedule.sh';
import inspect from '../../../remote/resident/inspect.sh';
import isRunning from '../../../remote/resident/is-running.sh';
import main from '../../../remote/resident/program/main.sh';
import runNow from '../../../remote/resident/run-now.sh';
import setSchedule from '../../../remote/resident/set-schedule.sh';
import watchOff from '../../../remote/resident/watch-off.sh';
import watchOn from '../../../remote/resident/watch-on.sh';
import { digest } from '../stack/start.ts';
import { toolsParameters } from '../tools-image.ts';
import { cronFields, zoneOf } from './cron.ts';

/** Numbers the resident's files. A Hallvi leaves in place a resident of a higher format than its own. */
const format = 1;

const configured = withParameters(main, {
  resident_format: format,
  failures_in_a_row: limits.failuresInARow,
  // Redaction drops the start of a text that was cut, since it may begin inside a secret. Enough must be left.
  output_bytes: 4 * limits.runOutputBytes,
  retry_seconds: limits.webhookRetryHours * 3_600,
});
const id = digest(configured);
const residentProgram = withParameters(configured, { program_id: id });

/** Gives a script what remote/resident/install.sh needs. In a here-document, the owner reads the program unquoted. */
export function withResident(script: string): string {
  const printer = `print_resident() {\ncat <<'END_OF_RESIDENT'\n${residentProgram}\nEND_OF_RESIDENT\n}`;
  return withParameters(`${printer}\n${script}`, { ...toolsParameters, resident_format: format, resident_id: id });
}

/** `written` is the schedule as the owner gave it. The rest is for the resident, with every default filled in. */
export function scheduleFile(written: Schedule): string {
  const { service, command, timeoutSeconds = limits.scheduleSeconds } = written;
  const times = { fields: cronFields(written), timezone: zoneOf(written) };
  return `${digest(JSON.stringify(times))}\n${JSON.stringify({ written, ...times, service, command, timeoutSeconds })}\n`;
}

/** All of a watch but its addresses, which are secrets. */
export interface WatchFile {
  name: string;
  applicationId: string;
  seconds: number;
  format: WebhookFormat;
  /** For Telegram. */
  chatId: string | null;
  host: string;
  heartbeatHost: string | null;
  /** Of the format and the addresses, to tell when Hallvi's have changed. */
  digest: string;
}

/** The names under which `watchOnScript` is given the addresses. */
export const watchSecrets = { url: 'HALLVI_WEBHOOK', heartbeatUrl: 'HALLVI_HEARTBEAT' } as const;

export const watchOnScript = (stack: string, watch: WatchFile): string =>
  withParameters(withResident(watchOn), { stack, watch: `${watch.seconds}\n${JSON.stringify(watch)}\n` });

export const watchOffScript = (stack: string): string => withParameters(watchOff, { stack });

export const setScheduleScript = (stack: string, schedule: Schedule): string =>
  withParameters(withResident(setSchedule), { stack, name: schedule.name, schedule: scheduleFile(schedule) });

export const changeScheduleScript = (stack: string, name: string, change: 'pause' | 'resume' | 'remove'): string =>
  withParameters(changeSchedule, { stack, name, change });

/** It is given the id of its call as HALLVI_REQUEST. */
export const runNowScript = (stack: string, name: string): string => withParameters(runNow, { stack, name });

/** One answer holds at most this much of the journals. The next goes on from there. */
const journalBytes = 1_000_000;

export const inspectResidentScript = (stack: string, cursors: Record<string, number>): string =>
  withParameters(inspect, {
    stack,
    cursors: Object.entries(cursors)
      .map((cursor) => cursor.join('='))
      .join(' '),
    most_bytes: journalBytes,
  });

export const isResidentRunningScript = (seconds: number): string => withParameters(isRunning, { seconds });
