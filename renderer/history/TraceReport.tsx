import type { ReactNode } from 'react';
import type { ReportRow } from '../../controller/contract/ledger.ts';
import { historyRoutes } from '../../controller/contract/routes/history.ts';
import { useRead } from '../api/useRead.ts';
import { Dialog } from '../components/Dialog.tsx';
import { Moment } from '../components/Moment.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { CloseButton } from './CloseButton.tsx';
import { EventLinks } from './EventLinks.tsx';

interface ReportProps {
  applicationId: string;
  onAsk(eventId: string): void;
  onClose(): void;
}

/** It reads the whole trace, so it is made when it is opened and not again at each change. */
export function TraceReport({ applicationId, onAsk, onClose }: ReportProps): ReactNode {
  const { answer: report, problem } = useRead(historyRoutes.report, { applicationId });
  const table = (heading: string, rows: ReportRow[]) => (
    <tbody>
      <tr>
        <th scope="col">{heading}</th>
        <th scope="col">In this trace</th>
        <th scope="col">Evidence</th>
      </tr>
      {rows.map(({ name, observed, evidence, note }) => (
        <tr key={name}>
          <td>{name}</td>
          <td>
            <Status tone={observed ? 'good' : 'unknown'}>{observed ? 'Observed' : 'Not observed'}</Status>
          </td>
          <td className="soft small">
            <EventLinks text={evidence.join(', ') || note} onAsk={onAsk} />
          </td>
        </tr>
      ))}
    </tbody>
  );

  return (
    <Dialog title="Report on Pi’s trace" wide onClose={onClose}>
      <CloseButton />
      <Problem text={problem} />
      {!report && !problem && <Status tone="busy">Reading the trace…</Status>}
      {report?.events === 0 && <p className="soft">There is nothing to report until something has happened.</p>}
      {report && report.events > 0 && (
        <>
          <p>
            <strong>The trace supports {report.levels[report.level]?.name}.</strong>{' '}
            {report.next && `For the next level, it ${report.next}.`}
          </p>
          <p className="soft">
            How far Pi’s work rests on what it sensed (S), remembered (M) and did (A), judged from the links between{' '}
            {report.events.toLocaleString('en')} events since <Moment at={report.from} />. Built-in commands count too.
            It says nothing of the application’s health.
          </p>
          <table className="trace-report">
            {table('Level', report.levels)}
            {table('Channel', report.channels)}
            {table('Self-evolution', report.steps)}
          </table>
          <p>
            One connected chain of action, outcome, revision and later action:{' '}
            <EventLinks text={report.chain?.join(' → ') ?? 'none.'} onAsk={onAsk} />
          </p>
        </>
      )}
    </Dialog>
  );
}
