import type { Topic } from '../../controller/contract/ledger.ts';
import { historyRoutes } from '../../controller/contract/routes/history.ts';
import './history.css';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { topicLabels } from '../../controller/contract/ledger.ts';
import { limits } from '../../controller/contract/limits.ts';
import { useRead } from '../api/useRead.ts';
import { Empty } from '../components/Empty.tsx';
import { Page } from '../components/Page.tsx';
import { Pager } from '../components/Pager.tsx';
import { Problem } from '../components/Problem.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { EventText } from './EventText.tsx';
import { ExportMenu } from './ExportMenu.tsx';
import { TraceReport } from './TraceReport.tsx';
import { WhyDialog } from './WhyDialog.tsx';

const noFilter = { search: '', topic: '' };

export function HistoryScreen({ application: { id, name } }: ApplicationProps): ReactNode {
  const [filter, setFilter] = useState(noFilter);
  const [starts, setStarts] = useState<number[]>([]);
  const [asked, setAsked] = useState<string | null>(null);
  const [showsReport, setShowsReport] = useState(false);
  const given = { search: filter.search, topic: (filter.topic || undefined) as Topic | undefined };
  const { answer, problem } = useRead(historyRoutes.page, {
    applicationId: id,
    query: { ...given, before: starts.at(-1) },
  });

  function narrow(change: Partial<typeof filter>): void {
    setFilter({ ...filter, ...change });
    setStarts([]);
  }
  const actions = (
    <>
      <button type="button" className="button" onClick={() => setShowsReport(true)}>
        Pi’s report
      </button>
      <ExportMenu applicationId={id} filter={given} name={name} />
    </>
  );

  return (
    <Page
      title="History"
      lead="What happened and why, newest first. Nothing here can be edited."
      actions={actions}
      wide
    >
      <div className="stack">
        <div className="history-filters row">
          <input
            type="search"
            className="grow"
            aria-label="Search"
            placeholder="Search requests, commands and results"
            maxLength={200}
            value={filter.search}
            onChange={({ target }) => narrow({ search: target.value })}
          />
          <select aria-label="Show" value={filter.topic} onChange={({ target }) => narrow({ topic: target.value })}>
            <option value="">Everything</option>
            {Object.entries(topicLabels).map(([topic, label]) => (
              <option key={topic} value={topic}>
                {label}
              </option>
            ))}
          </select>
        </div>
        <Problem text={problem} />
        {answer?.events.length === 0 &&
          (given.search || given.topic ? (
            <Empty
              title={answer.older ? 'No match so far' : 'No event matches'}
              action={
                <button type="button" className="button" onClick={() => narrow(noFilter)}>
                  Show everything
                </button>
              }
            >
              An event matches when it holds every word that you typed.
            </Empty>
          ) : (
            <Empty
              title="Nothing has happened yet"
              action={
                <Link href={`/applications/${id}`} className="button">
                  Make a request
                </Link>
              }
            >
              Each request, approval, command and result is kept here, with what led to it.
            </Empty>
          ))}
        {answer && answer.events.length > 0 && (
          <ul className="list history" aria-label="Events">
            {answer.events.map((event) => (
              <li key={event.id}>
                <EventText event={event} />
                <button
                  type="button"
                  className="button quiet small"
                  aria-label={`Why did ${event.id} happen?`}
                  onClick={() => setAsked(event.id)}
                >
                  Why?
                </button>
              </li>
            ))}
          </ul>
        )}
        {answer?.older && answer.events.length < limits.historyEvents && (
          <p className="soft">
            That was a search of {limits.historySearchedEvents.toLocaleString('en')} events. Older searches the ones
            before them.
          </p>
        )}
        <Pager starts={starts} older={answer?.older} onChange={setStarts} />
      </div>
      {showsReport && <TraceReport applicationId={id} onAsk={setAsked} onClose={() => setShowsReport(false)} />}
      {asked && <WhyDialog applicationId={id} eventId={asked} onAsk={setAsked} onClose={() => setAsked(null)} />}
    </Page>
  );
}
