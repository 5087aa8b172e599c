/** Reads a schedule's times. The server gets them as lists, and works out each next run from those. */
import { CronExpressionParser } from 'cron-parser';
import cronstrue from 'cronstrue';
import { messageOf, Refusal } from '../../../contract/refusal.ts';
import type { Schedule } from '../../../contract/schedules.ts';

export type Times = Pick<Schedule, 'name' | 'cron' | 'timezone'>;

/** What remote/resident/program/next-run.jq reads. */
export interface CronFields {
  minutes: number[];
  hours: number[];
  /** "L" is the last of the month. */
  days: (number | string)[];
  months: number[];
  weekdays: number[];
  /** As in cron, an expression that names both days and weekdays is due on either. */
  eitherDay: boolean;
}

const nicknames: Record<string, string> = {
  '@hourly': '0 * * * *',
  '@daily': '0 0 * * *',
  '@midnight': '0 0 * * *',
  '@weekly': '0 0 * * 0',
  '@monthly': '0 0 1 * *',
  '@yearly': '0 0 1 1 *',
  '@annually': '0 0 1 1 *',
};

const expand = (cron: string): string => nicknames[cron.toLowerCase()] ?? cron.split(/\s+/).join(' ');
const refusal = (name: string, problem: string) => new Refusal(400, `The schedule ${name} cannot be used. ${problem}`);

/** The zone's name as the server's tzdata spells it. */
export function zoneOf({ name, timezone = 'UTC' }: Times): string {
  const unknown = refusal(name, `"${timezone}" is not a time zone. Give one such as Europe/Berlin or UTC.`);
  // Intl also takes offsets, and short names such as IST that stand for several zones.
  if (!/^(utc|gmt|[a-z]+\/.+)$/i.test(timezone)) throw unknown;
  try {
    return new Intl.DateTimeFormat('en', { timeZone: timezone }).resolvedOptions().timeZone;
  } catch {
    throw unknown;
  }
}

export function cronFields({ name, cron }: Times): CronFields {
  const expression = expand(cron);
  const words = expression.split(' ');
  if (words.length !== 5)
    throw refusal(name, `"${cron}" is not a cron expression. Give five fields: minute, hour, day, month and weekday.`);
  if (/#|(^|[ ,])H/i.test(expression) || /(^|[\d,])L/i.test(words[4] ?? ''))
    throw refusal(name, `"${cron}" uses #, H or a last weekday, which Hallvi does not take.`);
  const never = refusal(name, `"${cron}" never fires, since none of its months has that day.`);
  try {
    const { minute, hour, dayOfMonth, month, dayOfWeek } = CronExpressionParser.parse(expression).fields;
    const fields = {
      minutes: [...minute.values],
      hours: [...hour.values],
      days: [...dayOfMonth.values],
      months: [...month.values],
      weekdays: [...new Set(dayOfWeek.values.map((day) => Number(day) % 7))],
      eitherDay: !dayOfMonth.isWildcard && !dayOfWeek.isWildcard,
    };
    // 2000 was a leap year, and day 0 is the last of the month before.
    const longest = Math.max(...fields.months.map((each) => new Date(Date.UTC(2_000, each, 0)).getUTCDate()));
    if (!fields.eitherDay && fields.days.every((day) => Number(day) > longest)) throw never;
    return fields;
  } catch (error) {
    if (error === never || /explicit day of month/.test(messageOf(error))) throw never;
    throw refusal(name, `"${cron}" is not a cron expression: ${messageOf(error).replace(/\.$/, '')}.`);
  }
}

/** Such as "At 04:30, Monday through Friday (Europe/Berlin)". */
export function describeTimes({ cron, timezone = 'UTC' }: Times): string {
  const expression = expand(cron);
  const words = cronstrue.toString(expression, { use24HourTimeFormat: true, throwExceptionOnParseError: false });
  if (/^\S+ \* \* \* \*$/.test(expression)) return words;
  return `${words}${expression.endsWith(' * * *') ? ', every day' : ''} (${timezone})`;
}

/** Refuses, by name, a schedule that could never run. Without `services`, any service will do. */
export function checkSchedules(schedules: Schedule[], services?: string[]): void {
  for (const [index, schedule] of schedules.entries()) {
    const { name, service } = schedule;
    // A server's disk may not tell the cases apart.
    if (schedules.findIndex((other) => other.name.toLowerCase() === name.toLowerCase()) < index)
      throw new Refusal(400, `Two schedules are named ${name}. Give each a name of its own.`);
    zoneOf(schedule);
    cronFields(schedule);
    if (service && services && !services.includes(service))
      throw refusal(name, `The release has no service "${service}" that stays up. It has: ${services.join(', ')}.`);
  }
}
