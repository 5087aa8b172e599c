/**
 * The programs in remote/job/, with their parameters. A job's folder holds:
 *
 *   command     what it runs                 out.N     its output from byte N - 10^15
 *   group       its process group            exit      its exit code
 *   alive       a FIFO that the supervisor holds open, so a reader sees end-of-file the moment it is gone
 *   control     a FIFO on which the supervisor hears `done`, `stop` or `timeout`
 *   launched    present once both FIFOs are held; `never` if it was claimed only to shut a launch out
 *   ended       `stop` or `timeout`, if the supervisor ended it
 *   copied      present once all of its output is on disk; `open` if something that it left running may print more
 *   fence       present if a second launch may still arrive
 *
 * Only the supervisor ever sends a signal, and only to its own session. After a reboot nobody holds
 * either FIFO, so the job reads as over and no stale process id can be hit.
 */

import collect from '../remote/job/collect.sh';
import launch from '../remote/job/launch.sh';
import remove from '../remote/job/remove.sh';
import stop from '../remote/job/stop.sh';
import { quotedWords, withParameters } from './parameters.ts';

export interface JobLaunch {
  id: string;
  command: string;
  timeoutSeconds: number;
  /** How long it may take to end in good order after Stop or its time limit. Three seconds if not given. */
  graceSeconds?: number;
  /** Environment variables. They travel inside the script, so they reach neither argv nor a file. */
  secrets: Record<string, string>;
}

/** Enough for the characters that Hallvi keeps, at three bytes each, and the margin that redaction needs. */
export const keptOutputBytes = 360_000;

/** Starts the job unless its folder has been claimed before, then follows it. `again` marks a repeated send. */
export function launchScript(job: JobLaunch, again: boolean): string {
  return withParameters(launch, {
    id: job.id,
    command: job.command,
    secrets: quotedWords(Object.entries(job.secrets).map((variable) => variable.join('='))),
    timeout_seconds: job.timeoutSeconds,
    grace_seconds: job.graceSeconds ?? 3,
    again,
    offset: 0,
    kept_bytes: keptOutputBytes,
  });
}

export const collectScript = (id: string, offset: number): string =>
  withParameters(collect, { id, offset, kept_bytes: keptOutputBytes });

export const stopScript = (id: string): string => withParameters(stop, { id });

export const removeScript = (id: string): string => withParameters(remove, { id });
