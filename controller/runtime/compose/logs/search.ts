/**
 * The server finds the lines that have a text, and each counts only if it still has it once redacted. So what a search
 * gives depends on nothing that is hidden, and tells nothing about a secret.
 */
import { setImmediate } from 'node:timers/promises';
import type { LogLine } from '../../../contract/logs.ts';
import { withParameters } from '../../../hosts/parameters.ts';
import searchLogs from '../../../remote/stack/search-logs.sh';
import type { Redactor } from '../../../vault/redactor.ts';
import { contextCharacters, contextLength, contextLines, dockerNotice, shorten, textsOfRow } from './container-log.ts';
import { longestLineBytes } from './script.ts';

/** Of one container. The server searches again for what came before a page that is full. */
const pageBytes = 2_000_000;
const batchLines = 500;
/** A search may begin inside a secret, so the server starts this much earlier. */
const leadMs = 60_000;

export interface SearchQuestion {
  stack: string;
  service: string | undefined;
  search: string;
  since: string | undefined;
}

/** It ends when its input does, so give it one that stays open. */
export function searchScript(
  { stack, service = '', search, since }: SearchQuestion,
  page?: { container: string; before: number },
): string {
  return withParameters(searchLogs, {
    stack,
    only_service: service,
    search,
    since: since ? new Date(Date.parse(since) - leadMs).toISOString() : '',
    only_container: page?.container ?? '',
    before: page?.before ?? '',
    line_bytes: longestLineBytes,
    page_bytes: pageBytes,
    context_lines: contextLines,
    context_bytes: contextCharacters,
  });
}

export interface SearchPage {
  /** Oldest first. */
  lines: LogLine[];
  /** Set if the log has earlier lines that the page had no room for: those before this line. */
  before?: number;
  /** The time of the log's first line, if it has one. */
  searchedFrom: string | undefined;
}

/** Reads what the server printed for one container, from its end, until it has `wanted` lines. */
export async function readPage(
  printed: Buffer,
  { service, search, wanted }: { service: string; search: string; wanted: number },
  redact: Redactor['redact'],
): Promise<SearchPage> {
  const isFull = printed.length >= pageBytes;
  const rows = printed.toString().split('\n').slice(Number(isFull), -1);
  const all = rows.flatMap((numbered) => {
    const [, number, mark, row = ''] = /^(\d+)([:-])(.*)$/s.exec(numbered) ?? [];
    const { at, texts } = textsOfRow(row, redact) ?? { at: '', texts: [] };
    return texts.map((text) => ({ at, service, text, number: Number(number), matches: mark === ':' }));
  });
  // What was cut off may hold the start of a secret, so the lines that follow it serve as context only.
  const lastContext = isFull ? (all[contextLength(all) - 1]?.number ?? 0) : 0;

  let lines: LogLine[] = [];
  for (let end = all.length; end > 0 && lines.length < wanted; end -= batchLines) {
    const start = Math.max(0, end - batchLines);
    const from = start - contextLength(all.slice(Math.max(0, start - contextLines), start).toReversed());
    const around = all.slice(from, end + contextLength(all.slice(end, end + contextLines)));
    const shown = redact(around.map(({ text }) => `${text}\n`).join(''), { keepLines: true }).split('\n');
    const found = all.slice(start, end).flatMap(({ at, number, matches }, index) => {
      const text = shown[start - from + index] ?? '';
      return matches && number > lastContext && shows(text, search) ? { at, service, text: shorten(text) } : [];
    });
    lines = [...found, ...lines];
    // Redacting takes some milliseconds, and the window shares this thread.
    await setImmediate();
  }
  const said = dockerNotice(
    rows.filter((row) => row.startsWith('0-')).map((row) => row.slice(2)),
    redact,
  );
  if (said) lines.push({ at: new Date().toISOString(), service, text: said, notice: true });
  const searchedFrom = /^@([\d:.TZ+-]+)$/.exec(rows.at(-1) ?? '')?.[1];
  return { lines, searchedFrom, ...(isFull && { before: lastContext + 1 }) };
}

/** Neither redaction's marks count, nor the end of a line that is cut off. Case is folded as the server's awk does it. */
function shows(text: string, search: string): boolean {
  const fold = (words: string) => words.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
  return fold(shorten(text.replace(/\[redacted(?: [^\]]{1,300})?\]/g, '\n'))).includes(fold(search));
}
