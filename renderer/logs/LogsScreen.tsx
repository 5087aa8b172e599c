import './logs.css';
import { Pause, Play } from 'lucide-react';
import { type ReactNode, useDeferredValue, useMemo, useState } from 'react';
import { Link } from 'wouter';
import { limits } from '../../controller/contract/limits.ts';
import { counted } from '../../controller/contract/text.ts';
import { Empty } from '../components/Empty.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { LogLines } from './LogLines.tsx';
import { type NumberedLine, useLogs } from './useLogs.ts';
import { WholeLog } from './WholeLog.tsx';

const statuses = {
  opening: <Status tone="busy">Reading</Status>,
  // Not green: a stopped container's log is followed just as well.
  live: <Status tone="unknown">Following</Status>,
  waiting: <Status tone="unknown">Nothing to follow</Status>,
  retrying: <Status tone="warning">Trying again</Status>,
  stopped: <Status tone="unknown">Not following</Status>,
};

export function LogsScreen({ application: { id } }: ApplicationProps): ReactNode {
  const [service, setService] = useState('');
  const [search, setSearch] = useState('');
  const [inWholeLog, setInWholeLog] = useState(false);
  const [attempt, setAttempt] = useState(0);
  const [paused, setPaused] = useState<NumberedLine[] | null>(null);
  const { state, problem, services, lines } = useLogs(id, service, attempt);

  const words = useDeferredValue(search.trim());
  const sought = useMemo(
    () => (words ? new RegExp(`(${words.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`, 'i') : null),
    [words],
  );
  const held = paused ?? lines;
  const shown = sought ? held.filter(({ text }) => sought.test(text)) : held;
  const unseen = (lines.at(-1)?.number ?? 0) - (held.at(-1)?.number ?? 0);

  const hasNoRelease = state === 'live' && services.length === 0 && lines.length === 0;

  const count = counted(held.length, 'line');
  const wholeLog = inWholeLog && words === search.trim() && sought;
  const searchWholeLog = (
    <button type="button" className="button small" onClick={() => setInWholeLog(true)}>
      Search the whole log
    </button>
  );

  function restart(change: () => void): void {
    setPaused(null);
    change();
  }

  return (
    <section className="logs-screen" aria-label="Logs">
      <div className="tool-bar row">
        <input
          type="search"
          className="grow"
          aria-label="Search the lines"
          placeholder="Search"
          value={search}
          maxLength={limits.logSearchCharacters}
          onChange={({ target }) => {
            setSearch(target.value);
            setInWholeLog(false);
          }}
          onKeyDown={({ key }) => key === 'Enter' && setInWholeLog(true)}
        />
        <select aria-label="Service" value={service} onChange={({ target }) => restart(() => setService(target.value))}>
          <option value="">All services</option>
          {[...new Set([...services, service])].filter(Boolean).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <span className="grow soft small">
          {!wholeLog && held.length > 0 && (sought ? `${shown.length} of the last ${count}` : count)}
        </span>
        {!wholeLog && sought && shown.length > 0 && searchWholeLog}
        {paused ? (
          <Status tone="unknown">Paused{unseen > 0 && `, ${unseen} new`}</Status>
        ) : (
          statuses[hasNoRelease ? 'waiting' : state]
        )}
        {state === 'stopped' ? (
          <button type="button" className="button small" onClick={() => restart(() => setAttempt(attempt + 1))}>
            Try again
          </button>
        ) : (
          <button type="button" className="button small" onClick={() => setPaused(paused ? null : lines)}>
            {paused ? <Play size={12} aria-hidden /> : <Pause size={12} aria-hidden />}
            {paused ? 'Resume' : 'Pause'}
          </button>
        )}
      </div>
      <Problem text={problem} />
      {wholeLog ? (
        <WholeLog key={service} applicationId={id} service={service} search={words} sought={wholeLog} />
      ) : shown.length > 0 ? (
        <LogLines lines={shown} sought={sought} />
      ) : held.length > 0 ? (
        <Empty title={`No match in the last ${count}`} action={searchWholeLog}>
          Older lines have not been searched. New lines that match will appear here.
        </Empty>
      ) : (
        state === 'live' && <NoLines applicationId={id} deployed={services.length > 0} />
      )}
    </section>
  );
}

function NoLines(props: { applicationId: string; deployed: boolean }): ReactNode {
  if (props.deployed) return <Empty title="Nothing logged yet">Lines appear here as they are printed.</Empty>;
  const deploy = (
    <Link href={`/applications/${props.applicationId}/deployments`} className="button">
      Go to Deployments
    </Link>
  );
  return (
    <Empty title="No release is running" action={deploy}>
      What its services print appears here as it happens, with secrets hidden.
    </Empty>
  );
}
