import './handoffs.css';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { handoffRoutes } from '../../controller/contract/routes/handoffs.ts';
import { useRead } from '../api/useRead.ts';
import { Empty } from '../components/Empty.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { HandoffCard } from './HandoffCard.tsx';

export function HandoffsScreen({ application: { id } }: ApplicationProps): ReactNode {
  const { answer, problem } = useRead(handoffRoutes.list, { applicationId: id });
  const ask = (
    <Link href={`/applications/${id}`} className="button">
      Ask Pi
    </Link>
  );
  return (
    <Page
      title="Handoffs"
      lead="Defects in the code, which Pi hands to a coding agent. Only you can accept a fix."
      wide
    >
      <Problem text={problem} />
      {answer?.handoffs.length === 0 && (
        <Empty title="Nothing has been handed off" action={ask}>
          When the code is at fault, Pi writes the defect up with its evidence. It is sent through your{' '}
          <Link href="/settings/hapi">HAPI Hub</Link>, or kept here as text to copy.
        </Empty>
      )}
      {/* By age alone, so that a decision never slides another handoff's buttons under the pointer. */}
      {answer?.handoffs
        .toSorted((a, b) => b.createdAt.localeCompare(a.createdAt))
        .map((handoff) => (
          <HandoffCard key={handoff.id} handoff={handoff} />
        ))}
    </Page>
  );
}
