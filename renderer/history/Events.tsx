import { type ReactNode, useState } from 'react';
import type { ActivityItem } from '../../controller/contract/activity.ts';
import type { HistoryEvent, Topic } from '../../controller/contract/ledger.ts';
import { limits } from '../../controller/contract/limits.ts';
import { historyRoutes } from '../../controller/contract/routes/history.ts';
import { useRead } from '../api/useRead.ts';
import { Pager } from '../components/Pager.tsx';
import { Problem } from '../components/Problem.tsx';
import { CallRow } from './Calls.tsx';
import { EventText } from './EventText.tsx';
import { NothingFound } from './NothingFound.tsx';
import { usePages } from './usePages.ts';

interface EventsProps {
  applicationId: string;
  filter: { search: string; topic: Topic | undefined };
  onAsk(eventId: string): void;
  onClear(): void;
}

export function Events({ applicationId, filter, onAsk, onClear }: EventsProps): ReactNode {
  const [starts, setStarts] = usePages(filter);
  const { answer, problem } = useRead(historyRoutes.page, {
    applicationId,
    query: { ...filter, before: starts.at(-1) },
  });
  return (
    <>
      <Problem text={problem} />
      {answer?.events.length === 0 && (
        <NothingFound
          applicationId={applicationId}
          noMatch={(filter.search || filter.topic) && (answer.older ? 'No match so far' : 'No event matches')}
          onClear={onClear}
        />
      )}
      {answer && answer.events.length > 0 && (
        <ul className="list history" aria-label="Events">
          {answer.events.map((event) => (
            <EventRow
              key={event.id}
              event={event}
              item={answer.calls[event.id]}
              applicationId={applicationId}
              onAsk={onAsk}
            />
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
    </>
  );
}

interface EventRowProps extends Pick<EventsProps, 'applicationId' | 'onAsk'> {
  event: HistoryEvent;
  item: ActivityItem | undefined;
}

function EventRow({ event, item, applicationId, onAsk }: EventRowProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <li>
      <EventText event={event} />
      {item && (
        <button
          type="button"
          className="event-output button quiet small"
          aria-label={`Output of ${event.id}`}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          Output
        </button>
      )}
      <button
        type="button"
        className="button quiet small"
        aria-label={`Why did ${event.id} happen?`}
        onClick={() => onAsk(event.id)}
      >
        Why?
      </button>
      {item && isOpen && (
        <div className="calls">
          <CallRow item={item} applicationId={applicationId} startsOpen />
        </div>
      )}
    </li>
  );
}
