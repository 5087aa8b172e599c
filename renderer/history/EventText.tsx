import type { ReactNode } from 'react';
import { type HistoryEvent, topicLabels } from '../../controller/contract/ledger.ts';
import { splitProgramText } from '../../controller/contract/program-text.ts';
import { plainText } from '../../controller/contract/text.ts';
import { Moment } from '../components/Moment.tsx';

/** An event's time, topic, summary and id, which the list and the chain each lay out in their own way. */
export function EventText({ event: { id, ts, topic, kind, summary } }: { event: HistoryEvent }): ReactNode {
  return (
    <>
      <span className="event-time soft small">
        <Moment at={ts} />
      </span>
      <span className="event-topic">{topic ? topicLabels[topic] : kind}</span>
      <p className="event-summary">{splitProgramText(plainText(summary)).sentences}</p>
      <code className="event-id soft">{id}</code>
    </>
  );
}
