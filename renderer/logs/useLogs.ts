import { useEffect, useState } from 'react';
import { limits } from '../../controller/contract/limits.ts';
import type { LogLine, LogsUpdate } from '../../controller/contract/logs.ts';
import { messageOf } from '../../controller/contract/refusal.ts';
import { logRoutes } from '../../controller/contract/routes/logs.ts';
import { request } from '../api/call.ts';
import { readEvents } from '../api/read-events.ts';

export interface NumberedLine extends LogLine {
  number: number;
}

export interface Logs {
  state: 'opening' | 'live' | 'retrying' | 'stopped';
  problem: string | null;
  services: string[];
  lines: NumberedLine[];
}

/** The newest lines, for as long as the screen is open. A new `attempt` starts afresh. */
export function useLogs(applicationId: string, service: string, attempt: number): Logs {
  const [logs, setLogs] = useState<Logs>({ state: 'opening', problem: null, services: [], lines: [] });

  useEffect(() => {
    const left = new AbortController();
    let count = 0;
    const take = (update: LogsUpdate) => {
      if ('problem' in update) return setLogs((last) => ({ ...last, ...update, state: 'retrying' }));
      const fresh = update.lines.map((line) => ({ ...line, number: ++count }));
      setLogs(({ lines }) => ({
        state: 'live',
        problem: null,
        services: update.services,
        lines: fresh.length > 0 ? [...lines, ...fresh].slice(-limits.logLinesShown) : lines,
      }));
    };
    function stop(problem?: string): void {
      if (!left.signal.aborted) setLogs((last) => ({ ...last, state: 'stopped', problem: problem ?? last.problem }));
    }

    setLogs((last) => ({ ...last, state: 'opening', problem: null, lines: [] }));
    request(logRoutes.follow, { applicationId, query: { service } }, { signal: left.signal })
      .then((response) => readEvents(response, take))
      .then(
        () => stop(),
        (error) => stop(messageOf(error)),
      );
    return () => left.abort();
  }, [applicationId, service, attempt]);

  return logs;
}
