import { type ReactNode, useState } from 'react';
import { Link, useLocation } from 'wouter';
import type { HostInput } from '../../controller/contract/inputs.ts';
import type { NewEnvironment } from '../../controller/contract/projects.ts';
import { projectRoutes } from '../../controller/contract/routes/projects.ts';
import { serverRoutes } from '../../controller/contract/routes/servers.ts';
import { modeLabels, permissionModes } from '../../controller/contract/wire.ts';
import { call } from '../api/call.ts';
import { readOverview, useOverview } from '../api/overview.ts';
import { sendCommand } from '../api/send-command.ts';
import { useRead } from '../api/useRead.ts';
import { serverName } from '../application/server-name.ts';
import { Dialog } from '../components/Dialog.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Select } from '../components/Select.tsx';
import { ServerForm } from '../server/ServerForm.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

type DialogProps = ApplicationProps & { onClose(): void };

const newServer = 'new';

export function AddEnvironmentDialog({ application, onClose }: DialogProps): ReactNode {
  const [added, setAdded] = useState<NewEnvironment>();
  return (
    <Dialog title={added ? `Added ${added.application.name}` : 'Add an environment'} onClose={onClose}>
      {added ? (
        <NextStep added={added} onClose={onClose} />
      ) : (
        <EnvironmentForm application={application} onAdded={setAdded} onClose={onClose} />
      )}
    </Dialog>
  );
}

function EnvironmentForm({
  application,
  onAdded,
  onClose,
}: DialogProps & { onAdded(added: NewEnvironment): void }): ReactNode {
  const { id, name, host, project, repositoryUrl, lastingMode } = application;
  const servers = useRead(serverRoutes.list).answer?.servers ?? [];
  const otherServers = servers
    .filter(({ applications }) => !applications.some((each) => each.id === id))
    .map((server): [string, string] => [server.id, server.name ?? serverName(server.host)]);
  const hasStaging = useOverview().applications.some(
    (each) => each.project?.id === project?.id && each.project?.environment === 'staging',
  );
  const [environment, setEnvironment] = useState(hasStaging ? '' : 'staging');
  const [branch, setBranch] = useState('');
  const [serverId, setServerId] = useState('');
  const [mode, setMode] = useState(lastingMode);

  async function add(newHost?: HostInput): Promise<undefined> {
    const body = {
      environment,
      branch: branch.trim() || undefined,
      serverId: newHost ? undefined : serverId || undefined,
    };
    const added = await call(projectRoutes.addEnvironment, {
      applicationId: id,
      body: { ...body, host: newHost, permissionMode: mode },
    });
    await readOverview();
    onAdded(added);
  }

  const fields = (
    <>
      <p className="soft">
        It has the repository, recipe and variables of {name}, and none of its secrets or data. Nothing runs until you
        deploy it.
      </p>
      <div className="fields">
        <Field label="Name" required maxLength={30} value={environment} onChange={setEnvironment} />
        {repositoryUrl && <Field label="Branch" placeholder="The same" value={branch} onChange={setBranch} />}
      </div>
      <Select
        label="Server"
        placeholder={host ? `The same: ${serverName(host)}` : 'Decide later'}
        options={[...otherServers, [newServer, 'A new server…']]}
        value={serverId}
        onChange={setServerId}
      />
      <Select
        label="Mode"
        options={permissionModes.map((each) => [each, modeLabels[each]])}
        value={mode}
        onChange={setMode}
      />
    </>
  );
  return serverId === newServer ? (
    <ServerForm submit="Add environment" sshOnly offersDocker={false} onHost={add} onCancel={onClose}>
      {fields}
    </ServerForm>
  ) : (
    <Form submit="Add environment" onSubmit={() => add()} onCancel={onClose}>
      {fields}
    </Form>
  );
}

function NextStep({ added, onClose }: { added: NewEnvironment; onClose(): void }): ReactNode {
  const { application, freshSecrets, missingSecrets } = added;
  const hasServer = useOverview().applications.some(({ id, host }) => id === application.id && host);
  const [, navigate] = useLocation();
  const base = `/applications/${application.id}`;
  async function next(): Promise<void> {
    if (hasServer) await sendCommand(application, 'deploy', {});
    navigate(`${base}/${hasServer ? 'deployments' : 'settings/server'}`);
  }
  const actions = (
    <>
      {missingSecrets.length > 0 && (
        <Link href={`${base}/settings/variables`} className="button">
          Add secrets first
        </Link>
      )}
      <button type="button" className="button quiet" onClick={onClose}>
        Later
      </button>
    </>
  );
  return (
    <Form submit={hasServer ? 'Deploy' : 'Choose a server'} onSubmit={next} actions={actions}>
      <div className="stack" role="status">
        {freshSecrets.length > 0 && (
          <p>
            These secrets got new values: <code>{freshSecrets.join(', ')}</code>
          </p>
        )}
        {missingSecrets.length > 0 && (
          <p className="panel waiting">
            These are missing, so add those that it needs: <code>{missingSecrets.join(', ')}</code>
          </p>
        )}
        <p>Its variables are copies, so change any that name production’s address or services.</p>
      </div>
    </Form>
  );
}
