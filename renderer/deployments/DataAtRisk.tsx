import { type ReactNode, useState } from 'react';
import type { DeploymentItem } from '../../controller/contract/releases.ts';
import { sendCommand } from '../api/send-command.ts';
import { Dialog } from '../components/Dialog.tsx';
import { Form } from '../components/Form.tsx';
import { Status } from '../components/Status.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

interface DataAtRiskProps extends ApplicationProps {
  deployment: DeploymentItem;
  risks: string[];
}

/** For a deployment that stopped before it lost data. */
export function DataAtRisk({ application, deployment: { kind, release, commit }, risks }: DataAtRiskProps): ReactNode {
  const [confirming, setConfirming] = useState(false);
  const close = () => setConfirming(false);
  const acceptDataLoss = true;
  const accept = {
    deploy: () => sendCommand(application, 'deploy', { ref: commit, acceptDataLoss }),
    rollback: () => sendCommand(application, 'rollback', { release, acceptDataLoss }),
    restart: () => sendCommand(application, 'restart', { acceptDataLoss }),
  }[kind];
  const named = risks.map((risk) => <p key={risk}>{risk}</p>);
  return (
    <section className="panel waiting stack" aria-label="Data at risk">
      <div className="row">
        <h2 className="grow">
          <Status tone="warning">Release {release} stopped before it put data at risk</Status>
        </h2>
        <button type="button" className="button small" onClick={() => setConfirming(true)}>
          Go on anyway
        </button>
      </div>
      {named}
      <p className="soft">Nothing that runs was changed. Its log, below, says how to keep the data.</p>
      {confirming && (
        <Dialog title="Accept the loss of this data?" onClose={close}>
          {/* It takes the focus, so that a stray Enter accepts nothing. */}
          <div className="stack" tabIndex={-1}>
            {named}
          </div>
          <Form submit="Accept the loss" danger onCancel={close} onSubmit={() => accept().then(close)} />
        </Dialog>
      )}
    </section>
  );
}
