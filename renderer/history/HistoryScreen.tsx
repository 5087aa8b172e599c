import './history.css';
import { type ReactNode, useState } from 'react';
import { useSearchParams } from 'wouter';
import { type Topic, topicLabels } from '../../controller/contract/ledger.ts';
import { Page } from '../components/Page.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { Calls } from './Calls.tsx';
import { Events } from './Events.tsx';
import { ExportMenu } from './ExportMenu.tsx';
import { TraceReport } from './TraceReport.tsx';
import { WhyDialog } from './WhyDialog.tsx';

/** `?show=` is a topic, or `calls`. */
export function HistoryScreen({ application: { id, name } }: ApplicationProps): ReactNode {
  const [query, setQuery] = useSearchParams();
  const [search, setSearch] = useState('');
  const [asked, setAsked] = useState<string | null>(null);
  const [showsReport, setShowsReport] = useState(false);
  const shown = query.get('show') ?? '';
  const showsCalls = shown === 'calls';
  const filter = { search, topic: Object.hasOwn(topicLabels, shown) ? (shown as Topic) : undefined };
  const show = (choice: string) => setQuery(choice ? { show: choice } : {}, { replace: true });
  const clear = () => {
    setSearch('');
    show('');
  };
  const actions = (
    <>
      <button type="button" className="button" onClick={() => setShowsReport(true)}>
        Pi’s report
      </button>
      {!showsCalls && <ExportMenu applicationId={id} filter={filter} name={name} />}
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
            placeholder="Search requests, commands and output"
            maxLength={200}
            value={search}
            onChange={({ target }) => setSearch(target.value)}
          />
          <select aria-label="Show" value={shown} onChange={({ target }) => show(target.value)}>
            <option value="">Everything</option>
            <option value="calls">Only calls, with their results</option>
            <optgroup label="One kind of event">
              {Object.entries(topicLabels).map(([topic, label]) => (
                <option key={topic} value={topic}>
                  {label}
                </option>
              ))}
            </optgroup>
          </select>
        </div>
        {showsCalls ? (
          <Calls applicationId={id} search={search} onClear={() => setSearch('')} />
        ) : (
          <Events applicationId={id} filter={filter} onAsk={setAsked} onClear={clear} />
        )}
      </div>
      {showsReport && <TraceReport applicationId={id} onAsk={setAsked} onClose={() => setShowsReport(false)} />}
      {asked && <WhyDialog applicationId={id} eventId={asked} onAsk={setAsked} onClose={() => setAsked(null)} />}
    </Page>
  );
}
