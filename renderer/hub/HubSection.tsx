import { type ReactNode, useState } from 'react';
import type { HubConnection } from '../../controller/contract/handoffs.ts';
import { hubRoutes } from '../../controller/contract/routes/handoffs.ts';
import { call } from '../api/call.ts';
import { useRead } from '../api/useRead.ts';
import { ConfirmButton } from '../components/Confirm.tsx';
import { Age } from '../components/Moment.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { AgentAccess } from './AgentAccess.tsx';
import { HubForm } from './HubForm.tsx';

export function HubSection(): ReactNode {
  const { answer, problem, readAgain } = useRead(hubRoutes.read, {}, { onFocus: true });
  return (
    <Page
      title="HAPI"
      lead="A HAPI Hub runs coding agents on your machines, and Pi can hand them a defect in the code. Without one, a handoff is text to copy."
    >
      <Problem text={problem} />
      {answer && (answer.hub ? <Connected key={answer.hub.connectedAt} hub={answer.hub} /> : <HubForm />)}
      {answer && <AgentAccess status={answer} onChange={readAgain} />}
    </Page>
  );
}

function Connected({ hub }: { hub: HubConnection }): ReactNode {
  const [changing, setChanging] = useState(false);
  if (changing) return <HubForm current={hub} onCancel={() => setChanging(false)} />;
  return (
    <section className="panel row" aria-label="Hub">
      <div className="grow connection">
        <p>{hub.url}</p>
        <p className="soft small">{hub.found}</p>
        <Status tone="good">
          Checked <Age at={hub.connectedAt} />
        </Status>
      </div>
      <ConfirmButton label="Disconnect" title="Disconnect the Hub?" onConfirm={() => call(hubRoutes.disconnect)}>
        <p>
          Hallvi forgets its address and token, and stops following the handoffs that were sent there. The agents’
          sessions go on.
        </p>
      </ConfirmButton>
      <button type="button" className="button" onClick={() => setChanging(true)}>
        Change
      </button>
    </section>
  );
}
