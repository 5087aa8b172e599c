import { z } from 'zod';
import { limits } from './limits.ts';

export const serviceName = z
  .string()
  .trim()
  .regex(/^\w[\w.-]{0,127}$/, 'Name one service, as the Compose file spells it');

export interface LogLine {
  /** By the server's clock, to the nanosecond. */
  at: string;
  service: string;
  /** Only for an application that is spread over a cluster. */
  server?: string;
  /** Redacted, and free of anything that a terminal would act on. */
  text: string;
  /** Not the application's words: Hallvi or Docker says why lines are missing here. */
  notice?: true;
}

/** One event of the Logs screen's stream. */
export type LogsUpdate = { services: string[]; lines: LogLine[] } | { problem: string };

export const searchText = z
  .string()
  .max(limits.logSearchCharacters)
  .refine((text) => /^[\P{Cc}\t]*$/u.test(text), 'Write it on one line');

/** The newest lines that match, from all of the log that Docker keeps. */
export interface LogSearch {
  lines: LogLine[];
  /** The time of the oldest line that was searched. */
  searchedFrom: string | null;
}
