import { type ReactNode, useState } from 'react';
import type { DeploymentItem, Deployments } from '../../controller/contract/releases.ts';
import { sendCommand } from '../api/send-command.ts';
import { Confirm } from '../components/Confirm.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { useAction } from '../components/useAction.ts';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

interface DataAtRiskProps extends ApplicationProps {
  deployment: DeploymentItem;
  risks: Deployments['dataAtRisk'];
}

/** For a deployment that stopped before it lost data. */
export function DataAtRisk({ application, deployment: { kind, release, commit }, risks }: DataAtRiskProps): ReactNode {
  const [confirming, setConfirming] = useState(false);
  const acceptDataLoss = true;
  const accept = {
    deploy: () => sendCommand(application, 'deploy', { ref: commit, acceptDataLoss }),
    rollback: () => sendCommand(application, 'rollback', { release, acceptDataLoss }),
    restart: () => sendCommand(application, 'restart', { acceptDataLoss }),
  }[kind];
  const upgrading = useAction();
  const [service] = risks.flatMap(({ advice }) => /\/upgrade-database (\S+)$/.exec(advice)?.[1] ?? []);
  const upgrade = (service: string) =>
    upgrading.run(() => sendCommand(application, 'upgrade_database', { service, ref: commit }));
  return (
    <section className="panel waiting stack" aria-label="Data at risk">
      <div className="row">
        <h2 className="grow">
          <Status tone="warning">Release {release} stopped before it put data at risk</Status>
        </h2>
        <button type="button" className="button small" onClick={() => setConfirming(true)}>
          Go on anyway
        </button>
        {service && (
          <button
            type="button"
            className="button small primary"
            disabled={upgrading.busy}
            onClick={() => upgrade(service)}
          >
            Upgrade {service}
          </button>
        )}
      </div>
      {risks.map(({ text, advice }) => (
        <p key={text}>
          {text} <span className="soft">{advice}</span>
        </p>
      ))}
      <Problem text={upgrading.problem} />
      {confirming && (
        <Confirm
          title="Accept the loss of this data?"
          submit="Accept the loss"
          onConfirm={accept}
          onClose={() => setConfirming(false)}
        >
          {risks.map(({ text }) => (
            <p key={text}>{text}</p>
          ))}
        </Confirm>
      )}
    </section>
  );
}
