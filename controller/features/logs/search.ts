import { limits } from '../../contract/limits.ts';
import type { LogLine } from '../../contract/logs.ts';
import type { HostAddress } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import { readPage, type SearchQuestion, searchScript } from '../../runtime/compose/logs/search.ts';
import type { Redactor } from '../../vault/redactor.ts';
import { fromEachServer, type LogReader, type LogSource, merged, runReading } from './reader.ts';

export interface Found extends Awaited<ReturnType<LogReader>> {
  /** By service, the time of the oldest line that was searched. Docker drops older ones as a log grows. */
  searchedFrom?: Map<string, string>;
}

/** The last `lines` of each container that have the text, from all of its log. */
export async function searchLogs(
  parts: { hosts: Hosts; vault: Pick<Redactor, 'redact'> },
  question: LogSource & SearchQuestion,
  stop: AbortSignal,
): Promise<Found> {
  const searchedFrom = new Map<string, string>();
  const search = (host: HostAddress, signal: AbortSignal) =>
    searchServer(parts, { ...question, host }, signal, searchedFrom);
  return { ...(await fromEachServer(question, stop, search, limits.logSearchSeconds)), searchedFrom };
}

async function searchServer(
  { hosts, vault }: { hosts: Hosts; vault: Pick<Redactor, 'redact'> },
  question: LogSource & SearchQuestion,
  stop: AbortSignal,
  searchedFrom: Map<string, string>,
): Promise<Found> {
  const timeout = AbortSignal.timeout(limits.logSearchSeconds * 1_000);
  const read = (page?: Parameters<typeof searchScript>[1]) =>
    runReading(
      hosts,
      question.host,
      searchScript(question, page),
      AbortSignal.any([stop, timeout]),
      limits.logSearchSeconds + 1,
    ).catch((error) => {
      if (error !== timeout.reason) throw error;
      throw new Refusal(
        503,
        `The search took over ${limits.logSearchSeconds} seconds. Narrow it with a service or "since".`,
      );
    });

  const containers = await read();
  let lines: LogLine[] = [];
  for (const { id, service, printed: first } of containers) {
    let [printed, wanted] = [first, question.lines];
    while (wanted > 0) {
      const page = await readPage(Buffer.concat(printed), { service, search: question.search, wanted }, vault.redact);
      lines = [...page.lines, ...lines];
      const [oldest] = [page.searchedFrom ?? [], searchedFrom.get(service) ?? []].flat().sort();
      if (oldest) searchedFrom.set(service, oldest);
      wanted -= page.lines.length;
      if (page.before === undefined || wanted <= 0) break;
      printed = (await read({ container: id, before: page.before })).find((each) => each.id === id)?.printed ?? [];
    }
  }
  return merged(containers, lines);
}
