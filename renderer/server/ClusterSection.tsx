import { type ReactNode, useEffect, useState } from 'react';
import { useLocation } from 'wouter';
import { type ClusterServer, clusterRoutes } from '../../controller/contract/routes/cluster.ts';
import { serverRoutes } from '../../controller/contract/routes/servers.ts';
import type { ServerItem } from '../../controller/contract/servers.ts';
import { useRead } from '../api/useRead.ts';
import { Confirm } from '../components/Confirm.tsx';
import { Age } from '../components/Moment.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status, type Tone } from '../components/Status.tsx';
import { useCommand } from '../conversation/useCommand.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { ChooseServerDialog } from './ChooseServerDialog.tsx';

const readEveryMs = 10_000;

interface ClusterProps extends ApplicationProps {
  round: number;
  /** Told when the application’s own server stops answering, and when it answers again. */
  onUnreachable(isUnreachable: boolean): void;
}

export function ClusterSection({ application, round, onUnreachable }: ClusterProps): ReactNode {
  const { id, host, isReleased } = application;
  const stored = useRead(serverRoutes.list).answer?.servers ?? [];
  const isOwn = ({ applications }: ServerItem) => applications.some((each) => each.id === id);
  const isInCluster = stored.some((each) => isOwn(each) && each.clusterOf);
  const { answer, problem } = useRead(
    clusterRoutes.status,
    { applicationId: id },
    { dependsOn: [host, round], everyMs: isInCluster ? readEveryMs : undefined },
  );
  const { submit, progress } = useCommand(application);
  const [open, setOpen] = useState<'add' | 'recover' | ClusterServer | null>(null);
  const [, navigate] = useLocation();
  const close = () => setOpen(null);
  const showRequest = () => navigate(`/applications/${id}`);

  const { servers = [], isUnreachable = false } = answer ?? {};
  useEffect(() => onUnreachable(isUnreachable), [onUnreachable, isUnreachable]);
  const others = stored.filter((each) => each.host.kind === 'ssh' && !isOwn(each));
  const stateOf = (server: ServerItem) => servers.find((each) => each.id === server.id)?.state;
  const canAdd = answer && !answer.problem && (servers.length > 0 || !isInCluster);

  async function remove({ id: serverId, state }: ClusterServer): Promise<void> {
    await submit('remove_from_cluster', { server: stored.find((each) => each.id === serverId)?.name ?? serverId });
    // For a server that cannot be told, the answer says what is left to do there.
    if (state === 'down') showRequest();
  }

  return (
    <section className="stack" aria-label="Cluster">
      <div className="row">
        <h2 className="grow">Cluster</h2>
        {canAdd && (
          <button type="button" className="button" onClick={() => setOpen('add')}>
            Add to cluster…
          </button>
        )}
      </div>
      {!answer && !problem && <Status tone="busy">Checking the cluster</Status>}
      <Problem text={problem ?? (servers.length > 0 && !isUnreachable ? answer?.problem : null)} />
      {isUnreachable && isReleased && (
        <div className="panel waiting row wraps">
          <p className="grow">Its own server does not answer. If that is gone for good, recover on another.</p>
          <button type="button" className="button" onClick={() => setOpen('recover')}>
            Recover…
          </button>
        </div>
      )}
      {progress}
      {answer && servers.length === 0 && (
        <p className="soft">
          It runs on one server, so losing that is an outage.{' '}
          {isInCluster
            ? 'That server is in another’s cluster, which this application cannot use.'
            : 'Add another on the same private network, and its services can spread over both.'}
        </p>
      )}
      {answer && servers.length > 0 && (
        <>
          <ul className="list">
            {servers.map((server, at) => (
              <Member
                key={server.id}
                server={server}
                isFirst={at === 0}
                status={at === 0 && isUnreachable ? ['bad', 'No answer'] : statuses[problem ? 'unknown' : server.state]}
                onRemove={at > 0 && !answer.problem ? () => setOpen(server) : undefined}
              />
            ))}
          </ul>
          <p className="soft">
            Losing {servers[0]?.name} is an outage, until it is back or you recover on another server. Losing another is
            not: its replicas start again on the rest. Checked <Age at={answer.observedAt} />.
          </p>
        </>
      )}

      {open === 'add' && (
        <ChooseServerDialog
          title="Add a server to the cluster"
          submit="Add to cluster"
          servers={others.filter((each) => !each.clusterOf || stateOf(each) === 'drained')}
          onChoice={(server) => submit('add_to_cluster', { server }).then(close)}
          onClose={close}
        >
          It needs Docker, and a private network with this application’s server. Nothing moves there until you scale a
          service on the Overview.
        </ChooseServerDialog>
      )}
      {open === 'recover' && (
        <ChooseServerDialog
          title={`Recover ${application.name}`}
          submit="Recover"
          danger
          servers={others.filter((each) => !each.clusterOf || each.clusterOf === each.id || stateOf(each))}
          onChoice={(server) => submit('recover', { server }).then(showRequest)}
          onClose={close}
        >
          The server that you choose takes the lost one’s place, with the newest backup and the domains. What was
          written since that backup is left behind, and without a backup all its data is.
        </ChooseServerDialog>
      )}
      {open && typeof open === 'object' && (
        <Confirm
          title={`Remove ${open.name} from the cluster?`}
          submit="Remove from cluster"
          onConfirm={() => remove(open)}
          onClose={close}
        >
          <p>Its replicas move to the other servers first. It stays under Servers.</p>
        </Confirm>
      )}
    </section>
  );
}

const statuses: Record<ClusterServer['state'], [Tone, string]> = {
  ready: ['good', 'Ready'],
  drained: ['warning', 'Drained'],
  'cut-off': ['bad', 'Its containers cannot be reached'],
  down: ['bad', 'Down'],
  unknown: ['unknown', 'Unknown'],
};

interface MemberProps {
  server: ClusterServer;
  isFirst: boolean;
  status: [Tone, string];
  onRemove?(): void;
}

function Member({ server, isFirst, status: [tone, word], onRemove }: MemberProps): ReactNode {
  const { name, privateAddress, isManager, replicas } = server;
  const runs = [...new Set(replicas)].map(
    (service) => `${service} × ${replicas.filter((it) => it === service).length}`,
  );
  const facts = [privateAddress, isFirst && 'Has the data and the address', isManager && 'Manager', runs.join(', ')];
  return (
    <li className="row wraps" aria-label={name}>
      <div className="grow">
        <strong>{name}</strong>
        <p className="soft small">{facts.filter(Boolean).join(' · ')}</p>
      </div>
      {onRemove && (
        <button type="button" className="button quiet small" aria-label={`Remove ${name}`} onClick={onRemove}>
          Remove…
        </button>
      )}
      <Status tone={tone}>{word}</Status>
    </li>
  );
}
