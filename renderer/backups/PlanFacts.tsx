import { type ReactNode, useState } from 'react';
import {
  type Backups,
  describeDrills,
  describeRetention,
  describeSchedule,
} from '../../controller/contract/backups.ts';
import { backupRoutes } from '../../controller/contract/routes/backups.ts';
import { call } from '../api/call.ts';
import { CopyButton } from '../components/CopyButton.tsx';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';

interface PlanFactsProps {
  applicationId: string;
  /** A plan that an earlier Hallvi turned off has left only its password. */
  plan: Backups['stoppedPlan'];
  inForce: boolean;
  /** Buttons. */
  children: ReactNode;
}

export function PlanFacts({ applicationId, plan, inForce, children }: PlanFactsProps): ReactNode {
  const [shown, setShown] = useState<string | null>(null);
  const { problem, run } = useAction();
  const read = async () => (await call(backupRoutes.password, { applicationId })).value;
  return (
    <section className="stack" aria-label="Plan">
      <div className="row">
        <h2 className="grow">{inForce ? 'Plan' : 'Where the backups are'}</h2>
        {children}
      </div>
      <dl className="facts">
        {plan && inForce && (
          <>
            <dt>Schedule</dt>
            <dd>{describeSchedule(plan.settings)}</dd>
            <dt>Keeps</dt>
            <dd>{describeRetention(plan.settings)}</dd>
            <dt>Drills</dt>
            <dd>{describeDrills(plan.settings)}</dd>
          </>
        )}
        {plan && (
          <>
            <dt>Repository</dt>
            <dd>
              <code>{plan.repository}</code>
            </dd>
          </>
        )}
        <dt>restic password</dt>
        <dd className="row">
          {shown ? (
            <code>{shown}</code>
          ) : (
            <span className="soft">Keep it somewhere else too. Without it, no backup can be read.</span>
          )}
          <button
            type="button"
            className="button quiet small"
            onClick={() => run(async () => setShown(shown ? null : await read()))}
          >
            {shown ? 'Hide' : 'Reveal'}
          </button>
          <CopyButton label="Copy" text={read} />
        </dd>
      </dl>
      <Problem text={problem} />
    </section>
  );
}
