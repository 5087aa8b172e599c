import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { type ActivityItem, activityStatuses } from '../../controller/contract/activity.ts';
import { pagePath } from '../../controller/contract/addresses.ts';
import { historyRoutes } from '../../controller/contract/routes/history.ts';
import { modeLabels } from '../../controller/contract/wire.ts';
import type { Arguments } from '../api/call.ts';
import { useRead } from '../api/useRead.ts';
import { Moment } from '../components/Moment.tsx';
import { Pager } from '../components/Pager.tsx';
import { Problem } from '../components/Problem.tsx';
import { CallView, callStatuses } from '../conversation/CallView.tsx';
import { NothingFound } from './NothingFound.tsx';
import { usePages } from './usePages.ts';

type Query = Arguments<typeof historyRoutes.activity>['query'];

/** An empty choice is left out of the query. */
const noFilter = { status: '', kind: '' };

interface CallsProps {
  applicationId: string;
  search: string;
  onClear(): void;
}

/** The history with nothing but its calls, one row each. */
export function Calls({ applicationId, search, onClear }: CallsProps): ReactNode {
  const [filter, setFilter] = useState(noFilter);
  const [starts, setStarts] = usePages([search, filter]);
  const query = { ...filter, search, before: starts.at(-1) } as Query;
  const { answer, problem } = useRead(historyRoutes.activity, { applicationId, query });
  const control = (name: keyof typeof filter) => ({
    value: filter[name],
    onChange: (event: { target: { value: string } }) => setFilter({ ...filter, [name]: event.target.value }),
  });
  const clear = () => {
    setFilter(noFilter);
    onClear();
  };

  return (
    <>
      <div className="history-filters row">
        <select aria-label="Result" {...control('status')}>
          <option value="">Any result</option>
          {activityStatuses.map((status) => (
            <option key={status} value={status}>
              {callStatuses[status][1]}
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
      {answer?.items.length === 0 && (
        <NothingFound
          applicationId={applicationId}
          noMatch={(search || filter.status || filter.kind) && 'No call matches'}
          onClear={clear}
        />
      )}
      {answer && answer.items.length > 0 && (
        <div className="calls">
          {answer.items.map((item) => (
            <CallRow key={item.call.executionId} item={item} applicationId={applicationId} />
          ))}
        </div>
      )}
      <Pager starts={starts} older={answer?.older} onChange={setStarts} />
    </>
  );
}

interface CallRowProps {
  item: ActivityItem;
  applicationId: string;
  startsOpen?: boolean;
}

export function CallRow({ item, applicationId, startsOpen = false }: CallRowProps): ReactNode {
  const { call, command, chatId, passedBy } = item;
  const passage = passedBy === 'approval' ? 'You approved it' : passedBy && `Ran unasked in ${modeLabels[passedBy]}`;
  return (
    <CallView
      call={call}
      command={command}
      applicationId={applicationId}
      startsOpen={startsOpen}
      lead={
        <span className="call-time soft small">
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
