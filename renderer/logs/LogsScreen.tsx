import './logs.css';
import { Pause, Play } from 'lucide-react';
import { type ReactNode, useDeferredValue, useMemo, useState } from 'react';
import { Link } from 'wouter';
import { counted } from '../../controller/contract/text.ts';
import { Empty } from '../components/Empty.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { LogLines } from './LogLines.tsx';
import { type NumberedLine, useLogs } from './useLogs.ts';

const statuses = {
  opening: <Status tone="busy">Reading</Status>,
  live: <Status tone="good">Live</Status>,
  waiting: <Status tone="unknown">Nothing to follow</Status>,
  retrying: <Status tone="warning">Trying again</Status>,
  stopped: <Status tone="unknown">Not following</Status>,
};

export function LogsScreen({ application: { id } }: ApplicationProps): ReactNode {
  const [service, setService] = useState('');
  const [search, setSearch] = useState('');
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
          onChange={({ target }) => setSearch(target.value)}
        />
        <select aria-label="Service" value={service} onChange={({ target }) => restart(() => setService(target.value))}>
          <option value="">All services</option>
          {[...new Set([...services, service])].filter(Boolean).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <span className="grow soft small">
          {sought
            ? `${shown.length} of ${counted(held.length, 'line')}`
            : held.length > 0 && counted(held.length, 'line')}
        </span>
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
      {shown.length > 0 && <LogLines lines={shown} sought={sought} />}
      {shown.length === 0 && state === 'live' && (
        <Nothing applicationId={id} deployed={services.length > 0} searched={held.length > 0} />
      )}
    </section>
  );
}

function Nothing(props: { applicationId: string; deployed: boolean; searched: boolean }): ReactNode {
  if (props.searched) return <Empty title="No line matches">New lines that match will appear here.</Empty>;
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
