import { type ReactNode, useState } from 'react';
import type { HostInput } from '../../controller/contract/inputs.ts';
import { applicationRoutes } from '../../controller/contract/routes/applications.ts';
import { serverRoutes } from '../../controller/contract/routes/servers.ts';
import type { ServerItem } from '../../controller/contract/servers.ts';
import { OwnOrRented } from '../accounts/RentForm.tsx';
import { call } from '../api/call.ts';
import { useDraft } from '../api/drafts.ts';
import { readOverview } from '../api/overview.ts';
import { useRead } from '../api/useRead.ts';
import { serverName } from '../application/server-name.ts';
import { Choices } from '../components/Choices.tsx';
import { Form } from '../components/Form.tsx';
import { Problem } from '../components/Problem.tsx';
import { Select } from '../components/Select.tsx';
import { Status } from '../components/Status.tsx';
import { ServerChecks } from '../server/ServerChecks.tsx';
import { localWarning, ServerForm } from '../server/ServerForm.tsx';
import { isUnderWay, RequestProgress, useOutcome } from './RequestProgress.tsx';
import { type StepProps, sendFromStep } from './steps.ts';

export function WhereStep(props: StepProps): ReactNode {
  const { application, setup } = props;
  const [changing, setChanging] = useState(false);
  const outcome = useOutcome(application, setup.serverRequest);
  const stored = useRead(serverRoutes.list);
  if (setup.serverRequest && !outcome) return null;
  if (!stored.answer) return <Problem text={stored.problem} />;

  const progress = outcome?.status !== 'completed' && outcome && (
    <RequestProgress application={application} outcome={outcome} />
  );
  if (isUnderWay(outcome)) return progress;
  if (application.host && !changing)
    return <ChosenServer {...props} failure={progress} onChange={() => setChanging(true)} />;
  const servers = stored.answer.servers.filter(({ host }) => host.kind === 'ssh');
  return (
    <>
      {progress}
      <ServerChoice {...props} servers={servers} onDone={() => setChanging(false)} />
    </>
  );
}

function ServerChoice(props: StepProps & { servers: ServerItem[]; onDone(): void }): ReactNode {
  const { application, servers, go, onDone } = props;
  const { id, host } = application;
  const places = {
    ...(servers.length > 0 && { stored: 'One of my servers' }),
    new: 'A new server',
    local: 'This computer',
    ...(!host && { later: 'Decide later' }),
  };
  const [chosen, setPlace] = useDraft<keyof typeof places>(`place of ${id}`, 'stored');
  const place = chosen in places ? chosen : 'new';
  const [serverId, setServerId] = useState('');
  const server = servers.find((each) => each.id === serverId) ?? servers[0];
  const onCancel = host ? onDone : undefined;

  async function choose(host: HostInput): Promise<undefined> {
    await call(applicationRoutes.change, { applicationId: id, body: { host } });
    await readOverview();
    onDone();
  }

  /** Whoever comes back here has come to choose. */
  async function decideLater(): Promise<void> {
    setPlace('stored');
    go('review');
  }

  return (
    <>
      <Choices label="Where it runs" options={places} value={place} onChange={setPlace} />
      {place === 'stored' && server && (
        <Form submit="Use this server" onSubmit={() => choose(server.host)} onCancel={onCancel}>
          <Select
            label="Server"
            options={servers.map(({ id, name, label }) => [id, name ? `${name} (${label})` : label])}
            value={server.id}
            onChange={setServerId}
          />
        </Form>
      )}
      {place === 'new' && (
        <OwnOrRented
          onChoice={(offer) =>
            sendFromStep(props, 'rent_server', { ...offer, ask: 'It is billed until it is deleted.' }).then(onDone)
          }
        >
          <ServerForm
            submit="Use this server"
            sshOnly
            offersDocker={false}
            draft={`server of ${id}`}
            onHost={choose}
            onCancel={onCancel}
          />
        </OwnOrRented>
      )}
      {place === 'local' && (
        <Form submit="Use this computer" onSubmit={() => choose({ kind: 'local' })} onCancel={onCancel}>
          <p className="soft">{localWarning}</p>
        </Form>
      )}
      {place === 'later' && (
        <Form submit="Continue" onSubmit={decideLater}>
          <p className="soft">You can still see what Hallvi finds in it. Deploying needs a server.</p>
        </Form>
      )}
    </>
  );
}

interface ChosenServerProps extends StepProps {
  /** How the last try to set a server up ended. It matters only while the server is unfit. */
  failure: ReactNode;
  onChange(): void;
}

function ChosenServer(props: ChosenServerProps): ReactNode {
  const { application, go, failure, onChange } = props;
  const { id, host } = application;
  const [round, setRound] = useState(0);
  const { answer, problem } = useRead(serverRoutes.report, { applicationId: id }, { dependsOn: [host, round] });
  const isUnfit = problem !== null || answer?.checks.some(({ status }) => status === 'failed');
  const button = (label: string, onClick: () => void) => (
    <button type="button" className="button" onClick={onClick}>
      {label}
    </button>
  );
  const installs = answer?.canInstallDocker;

  return (
    <Form
      submit={installs ? 'Install Docker' : isUnfit ? 'Continue anyway' : 'Continue'}
      disabled={!answer && !problem}
      onSubmit={async () => (installs ? sendFromStep(props, 'install_docker', {}) : go('review'))}
      actions={
        <>
          {installs && button('Continue anyway', () => go('review'))}
          {isUnfit && button('Check again', () => setRound(round + 1))}
          {button('Change server', onChange)}
        </>
      }
    >
      <h2>{serverName(host)}</h2>
      <Problem text={problem} />
      {isUnfit && failure}
      {!answer && !problem && <Status tone="busy">Checking the server</Status>}
      {answer && <ServerChecks checks={answer.checks} />}
    </Form>
  );
}
