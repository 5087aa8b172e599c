import { limits } from '../../../contract/limits.ts';
import type { LogLine } from '../../../contract/logs.ts';
import { clipped, plainText } from '../../../contract/text.ts';
import type { Redactor } from '../../../vault/redactor.ts';
import { longestLineBytes, readingBytes } from './script.ts';

/** Turns one container's readings, which overlap, into redacted lines that are each given once. */
export interface ContainerLog {
  /** Where the next reading should start. */
  since(): string | undefined;
  take(printed: Buffer, reading: Reading): LogLine[];
}

interface Reading {
  /** How many lines Docker was asked for. */
  asked: number;
  /** The log may grow, so an end that could begin a secret waits for the next reading. */
  growing: boolean;
  /** No reading follows, so such an end is cut off and the rest of its line is given. */
  once?: boolean;
}

/** A secret can span lines, so this much of what came before is redacted with them. Either covers any private key. */
export const contextLines = 120;
export const contextCharacters = 8_192;

const stamped = /^(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)) (.*)$/s;

const isCut = (row: string) => Buffer.byteLength(row) >= longestLineBytes;

/** The lines in a row that Docker has stamped, which are still to be redacted. A carriage return starts a line too. */
export function textsOfRow(row: string, redact: Redactor['redact']): { at: string; texts: string[] } | undefined {
  const [, at, text = ''] = stamped.exec(row) ?? [];
  if (!at) return undefined;
  // Escapes go first, since a colour in the middle of a secret would hide it from the redactor.
  const plain = plainText(text).replace(/\n$/, '');
  return { at, texts: (isCut(row) ? `${redact(plain, { unfinished: true })}…` : plain).split('\n') };
}

/** Docker's own words have no timestamp, as when a logging driver cannot be read. A release removes containers. */
export function dockerNotice(rows: string[], redact: Redactor['redact']): string | undefined {
  const said = rows.find((row) => !stamped.test(row) && !/no such container|marked for removal/i.test(row));
  return said && shorten(redact(plainText(said)));
}

export function containerLog(service: string, redact: Redactor['redact']): ContainerLog {
  let newest: string | undefined;
  /**
   * How many lines of the last reading had each timestamp. Docker prints the newest again, and from version 23 also any
   * older one that comes after it in the log, as when stdout and stderr were written together or the clock went back.
   */
  let printedBefore = new Map<string, number>();
  let context: LogLine[] = [];
  let waiting: LogLine[] = [];
  let followed = false;
  let complaint: string | undefined;

  function unseen(rows: string[]): LogLine[] {
    const printed = new Map<string, number>();
    const lines = rows.flatMap((row) => {
      const { at, texts = [] } = textsOfRow(row, redact) ?? {};
      if (!at) return [];
      const count = (printed.get(at) ?? 0) + 1;
      printed.set(at, count);
      if (count <= (printedBefore.get(at) ?? 0)) return [];
      if (!newest || at > newest) newest = at;
      return texts.map((text) => ({ at, service, text }));
    });
    if (printed.size > 0) printedBefore = printed;
    return lines;
  }

  function release({ growing, once }: Reading): LogLine[] {
    if (waiting.length === 0) return [];
    const text = [...context, ...waiting].map((line) => `${line.text}\n`).join('');
    const ready = redact(text, { unfinished: growing, keepLines: true }).split('\n').slice(context.length);
    const begun = ready.pop() ?? '';
    if (once && ready.length < waiting.length) ready.push(`${begun}…`);
    const released = waiting.splice(0, ready.length);
    const known = [...context, ...released];
    context = known.slice(known.length - contextLength(known.toReversed()));
    return released.map((line, index) => ({ ...line, text: shorten(ready[index] || (line.text && '[redacted]')) }));
  }

  const notice = (text: string, at = newest ?? new Date().toISOString()): LogLine => ({
    at,
    service,
    text,
    notice: true,
  });

  return {
    since: () => newest,
    take(printed, reading) {
      const rows = printed.toString().split('\n').slice(0, -1);
      const cutInBytes = printed.length >= readingBytes;
      // Docker counts a very long line as many, so then the sign is that the reading lacks the line it was to begin at.
      const beginsLate = newest !== undefined && rows.some(isCut) && !rows[0]?.startsWith(newest);
      const cut = cutInBytes || rows.length >= reading.asked || beginsLate;
      if (cutInBytes) rows.shift();

      const said = dockerNotice(rows, redact);
      const notices = said && said !== complaint ? [notice(said)] : [];
      complaint = said;

      const lines = unseen(rows);
      if (cut) {
        // What was cut off may hold the start of a secret, so the lines that follow it serve as context only.
        context = lines.splice(0, contextLength(lines));
        waiting = [];
        if (followed) notices.push(notice('Lines came too fast, and some were skipped here.', lines[0]?.at));
      }
      followed = true;
      waiting = waiting.concat(lines);
      return [...notices, ...release(reading)];
    },
  };
}

export function contextLength(lines: Pick<LogLine, 'text'>[]): number {
  let count = 0;
  for (let characters = 0; count < Math.min(lines.length, contextLines) && characters < contextCharacters; count++)
    characters += lines[count]?.text.length ?? 0;
  return count;
}

export function shorten(text: string): string {
  return clipped(text, limits.logLineCharacters);
}
