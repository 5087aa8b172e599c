import type { ReactNode } from 'react';
import { historyRoutes } from '../../controller/contract/routes/history.ts';
import { useRead } from '../api/useRead.ts';
import { Dialog } from '../components/Dialog.tsx';
import { Problem } from '../components/Problem.tsx';
import { CloseButton } from './CloseButton.tsx';
import { EventLinks } from './EventLinks.tsx';
import { EventText } from './EventText.tsx';
import { layOut, type Tracks } from './lanes.ts';

interface WhyProps {
  applicationId: string;
  eventId: string;
  onAsk(eventId: string): void;
  onClose(): void;
}

export function WhyDialog({ applicationId, eventId, onAsk, onClose }: WhyProps): ReactNode {
  const { answer, problem } = useRead(historyRoutes.why, { applicationId, eventId });
  const tracks = layOut(answer?.events ?? []);
  const width = xOf(Math.max(0, ...tracks.map(({ lane }) => lane))) + 8;

  return (
    <Dialog title="Why did this happen?" wide onClose={onClose}>
      <CloseButton />
      <Problem text={problem} />
      {answer?.moreBefore && (
        <p className="soft">More led to this than fits here. Choose an earlier event’s id to go further back.</p>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll from the keyboard */}
      <ol className="chain" tabIndex={0}>
        {answer?.events.map((event, row) => (
          <li key={event.id} aria-current={event.id === eventId} ref={event.id === eventId ? reveal : undefined}>
            <Lines tracks={tracks[row] as Tracks} width={width} />
            <div className="grow">
              <EventText event={event} />
              {event.uses.length > 0 && (
                <p className="event-causes soft small">
                  <EventLinks text={`because of ${event.uses.join(', ')}`} onAsk={onAsk} />
                </p>
              )}
            </div>
          </li>
        ))}
      </ol>
      {answer?.moreAfter && <p className="soft">More came of it than fits here.</p>}
    </Dialog>
  );
}

const reveal = (row: HTMLElement | null) => row?.scrollIntoView({ block: 'center' });

const xOf = (lane: number) => 8 + lane * 14;
const dotY = 18;

/** It only repeats "because of", so a screen reader skips it. */
function Lines({ tracks: { lane, joining, passing, leads }, width }: { tracks: Tracks; width: number }): ReactNode {
  const x = xOf(lane);
  return (
    <div className="chain-lines" style={{ width }}>
      <svg aria-hidden>
        {passing.map((each) => (
          <line key={each} x1={xOf(each)} x2={xOf(each)} y2="100%" />
        ))}
        {joining.map((each) => (
          <path key={each} d={`M${xOf(each)} 0Q${xOf(each)} ${dotY} ${x} ${dotY}`} />
        ))}
        {leads && <line x1={x} x2={x} y1={dotY} y2="100%" />}
        <circle cx={x} cy={dotY} r={4} />
      </svg>
    </div>
  );
}
