import { historyRoutes } from '../../controller/contract/routes/history.ts';
import type { Arguments } from '../api/call.ts';
import { Pager } from '../components/Pager.tsx';
import './activity.css';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { type ActivityItem, activityStatuses } from '../../controller/contract/activity.ts';
import { pagePath } from '../../controller/contract/addresses.ts';
import { modeLabels } from '../../controller/contract/wire.ts';
import { useRead } from '../api/useRead.ts';
import { Empty } from '../components/Empty.tsx';
import { Moment } from '../components/Moment.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { CallView, statuses } from '../conversation/CallView.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

type ActivityQuery = Arguments<typeof historyRoutes.activity>['query'];

/** An empty choice is left out of the query. */
const noFilter = { search: '', status: '', kind: '' };

export function ActivityScreen({ application: { id } }: ApplicationProps): ReactNode {
  const [filter, setFilter] = useState(noFilter);
  const [starts, setStarts] = useState<number[]>([]);
  const query = { ...filter, before: starts.at(-1) } as ActivityQuery;
  const { answer, problem } = useRead(historyRoutes.activity, { applicationId: id, query });

  function narrow(change: Partial<typeof filter>): void {
    setFilter({ ...filter, ...change });
    setStarts([]);
  }
  const control = (name: keyof typeof filter) => ({
    value: filter[name],
    onChange: (event: { target: { value: string } }) => narrow({ [name]: event.target.value }),
  });

  return (
    <Page title="Activity" lead="Every call made for this application, newest first." wide>
      <div className="stack">
        <div className="activity-filters row">
          <input
            type="search"
            className="grow"
            aria-label="Search"
            placeholder="Search intents, commands and output"
            maxLength={200}
            {...control('search')}
          />
          <select aria-label="Result" {...control('status')}>
            <option value="">Any result</option>
            {activityStatuses.map((status) => (
              <option key={status} value={status}>
                {statuses[status][1]}
              </option>
            ))}
          </select>
          <select aria-label="Kind" {...control('kind')}>
            <option value="">Any kind</option>
            <option value="gated">Server work</option>
            <option value="open">Reading and records</option>
          </select>
        </div>
        <Problem text={problem} />
        {answer?.items.length === 0 &&
          (Object.values(query ?? {}).some(Boolean) ? (
            <NoMatch onClear={() => narrow(noFilter)} />
          ) : (
            <NoCalls id={id} />
          ))}
        {answer && answer.items.length > 0 && (
          <div className="calls">
            {answer.items.map((item) => (
              <ActivityRow key={item.call.executionId} item={item} applicationId={id} />
            ))}
          </div>
        )}
        <Pager starts={starts} older={answer?.older} onChange={setStarts} />
      </div>
    </Page>
  );
}

function ActivityRow({ item, applicationId }: { item: ActivityItem; applicationId: string }): ReactNode {
  const { call, command, chatId, passedBy } = item;
  const passage = passedBy === 'approval' ? 'You approved it' : passedBy && `Ran unasked in ${modeLabels[passedBy]}`;
  return (
    <CallView
      call={call}
      command={command}
      applicationId={applicationId}
      startsOpen={false}
      lead={
        <span className="activity-time soft small">
          <Moment at={call.startedAt} />
        </span>
      }
      footnote={
        <>
          {[call.target ?? call.tool, passage].filter(Boolean).join(' · ')} ·{' '}
          <Link href={pagePath(applicationId, chatId)}>Conversation</Link>
        </>
      }
    />
  );
}

function NoMatch({ onClear }: { onClear(): void }): ReactNode {
  const clear = (
    <button type="button" className="button" onClick={onClear}>
      Show everything
    </button>
  );
  return (
    <Empty title="No call matches" action={clear}>
      A call matches when it holds every word that you typed.
    </Empty>
  );
}

function NoCalls({ id }: { id: string }): ReactNode {
  const ask = (
    <Link href={`/applications/${id}`} className="button">
      Make a request
    </Link>
  );
  return (
    <Empty title="Nothing has run yet" action={ask}>
      Each command is kept here with its output, its exit code and how it was approved.
    </Empty>
  );
}
