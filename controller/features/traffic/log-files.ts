/** Reading the access log on a server a piece at a time, while Caddy writes, rotates, compresses and deletes it. */

import { createHash } from 'node:crypto';
import { limits } from '../../contract/limits.ts';
import type { Host } from '../../hosts/host.ts';
import { accessLogScript } from '../../runtime/compose/proxy/access-log.ts';
import type { LogCursor } from './queries.ts';

export interface LogPiece {
  /** Whole lines only. */
  lines: Buffer;
  next: LogCursor;
  /** What follows the cursor is gone, or may be. `lines` and `next` start again from the oldest that is left. */
  placeLost: boolean;
  /** Nothing more had been written at `serverNow`. */
  atEnd: boolean;
  /** When the proxy began to log. Both times are in milliseconds, by the server's clock. */
  since: number;
  serverNow: number;
}

export const startOfLog: LogCursor = { after: '', offset: 0, anchor: '' };

const pieceBytes = 4 * 2 ** 20;
/** Longer than a line, so it always holds a line's own time. */
const anchorBytes = 8_192;

/** Nothing, if the proxy keeps no log of this stack. */
export async function readPiece(
  host: Host,
  stack: string,
  cursor: LogCursor,
  signal: AbortSignal,
): Promise<LogPiece | undefined> {
  const start = Math.max(0, cursor.offset - anchorBytes);
  const chunks: Buffer[] = [];
  let words: string[] | undefined;
  const script = accessLogScript({ stack, after: cursor.after, start, bytes: pieceBytes });
  const { exitCode, stderr } = await host.run(script, {
    signal,
    unattended: true,
    onFrame(frame) {
      words = frame;
    },
    onData: (bytes) => chunks.push(bytes),
  });
  if (exitCode !== 0) throw new Error(stderr.trim().split('\n').at(-1) || `Reading ended with code ${exitCode}.`);
  if (!words) return undefined;

  const [, now, since, waiting, rotatedFile] = words;
  const times = { serverNow: Number(now) * 1_000, since: Number(since) * 1_000 };
  const bytes = Buffer.concat(chunks);
  const known = cursor.offset - start;
  if (known > 0 && hash(bytes.subarray(0, known)) !== cursor.anchor)
    return {
      ...times,
      lines: Buffer.alloc(0),
      next: { ...startOfLog, after: cursor.after },
      placeLost: true,
      atEnd: false,
    };

  const isAll = bytes.length < pieceBytes;
  let end = Math.max(known, bytes.lastIndexOf('\n') + 1);
  // A whole piece with no line in it is damage, and waiting would not fix it.
  if (end === known && !isAll) end = bytes.length;
  const anchor = hash(bytes.subarray(Math.max(0, end - anchorBytes), end));
  return {
    ...times,
    lines: bytes.subarray(known, end),
    next: rotatedFile && isAll ? { ...startOfLog, after: rotatedFile } : { ...cursor, offset: start + end, anchor },
    // At the start of a file there is no anchor to check, but Caddy deletes nothing until it has this many.
    placeLost: cursor.offset === 0 && Number(waiting) >= limits.accessLogFiles,
    atEnd: isAll && !rotatedFile,
  };
}

const hash = (bytes: Buffer) => createHash('sha256').update(bytes).digest('base64url');
