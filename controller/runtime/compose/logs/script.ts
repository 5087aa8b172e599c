import { withParameters } from '../../../hosts/parameters.ts';
import logs from '../../../remote/stack/logs.sh';

/** Below the 16 KB at which Docker splits a line and puts a second timestamp inside it. */
export const longestLineBytes = 16_000;
/** Of one container, in one reading. */
export const readingBytes = 300_000;

export interface LogsQuestion {
  stack: string;
  service: string | undefined;
  /** For each container. */
  lines: number;
  /** The timestamp to go on from, for each container that has been read before. */
  since: [containerId: string, timestamp: string][];
}

/** It ends when its input does, so give it one that stays open. */
export function logsScript({ stack, service = '', lines, since }: LogsQuestion): string {
  return withParameters(logs, {
    stack,
    only_service: service,
    lines,
    cursors: since.map((cursor) => cursor.join('=')).join(' '),
    line_bytes: longestLineBytes,
    container_bytes: readingBytes,
  });
}
