import '../deployments/deployments.css';
import type { ReactNode } from 'react';
import { releaseRoutes } from '../../controller/contract/routes/releases.ts';
import { plainText } from '../../controller/contract/text.ts';
import type { Outcome } from '../../controller/contract/wire.ts';
import { useRead } from '../api/useRead.ts';
import { Form } from '../components/Form.tsx';
import { Problem } from '../components/Problem.tsx';
import { DataAtRisk } from '../deployments/DataAtRisk.tsx';
import { DeploymentRow } from '../deployments/DeploymentRow.tsx';
import { isUnderWay, RequestProgress, useOutcome } from './RequestProgress.tsx';
import { deployFirst, type StepProps } from './steps.ts';

export function DeployStep(props: StepProps): ReactNode {
  const { application, setup } = props;
  const outcome = useOutcome(application, setup.releaseRequest);
  const { answer, problem } = useRead(releaseRoutes.deployments, {
    applicationId: application.id,
    query: { count: 1 },
  });
  if (!outcome || !answer) return <Problem text={problem} />;

  const { status, operation } = outcome;
  // An earlier attempt's steps must not pass for this one's.
  const deployment = answer.history.find(({ startedAt }) => operation && startedAt >= operation.startedAt);
  const hasEnded = !isUnderWay(outcome);
  return (
    <>
      {!(deployment && status === 'working') && <RequestProgress application={application} outcome={outcome} />}
      {deployment && status === 'failed' && answer.dataAtRisk.length > 0 && (
        <DataAtRisk application={application} deployment={deployment} risks={answer.dataAtRisk} />
      )}
      {hasEnded && <Ending {...props} outcome={outcome} />}
      {deployment && (
        <div className="calls">
          {/* The key closes it at the end, when what matters of it stands above. */}
          <DeploymentRow
            key={deployment.id + deployment.status}
            application={application}
            deployment={deployment}
            onRollBack={undefined}
          />
        </div>
      )}
    </>
  );
}

function Ending({
  application,
  setup,
  go,
  outcome: { status, evidence },
}: StepProps & { outcome: Outcome }): ReactNode {
  const call = evidence.at(-1);
  if (application.isReleased || status === 'completed')
    return (
      // It may have been given another server since.
      <Form submit="Continue" onSubmit={async () => go(application.isReleased ? 'next' : 'review')}>
        {status === 'completed' && <p className="setup-summary">{plainText(call?.summary ?? '')}</p>}
      </Form>
    );
  const change = (
    <button type="button" className="button" onClick={() => go('review')}>
      Change something first
    </button>
  );
  return (
    <Form
      submit="Try again"
      onSubmit={async () => (setup.adopts ? go('review') : deployFirst({ application, setup, go }))}
      actions={!setup.adopts && change}
    >
      {call?.status === 'declined' && <p>You declined it, so nothing was changed on the server.</p>}
      {status === 'cancelled' && <p>It was stopped.</p>}
    </Form>
  );
}
