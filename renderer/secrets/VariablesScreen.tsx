import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import { projectRoutes } from '../../controller/contract/routes/projects.ts';
import { secretRoutes } from '../../controller/contract/routes/secrets.ts';
import { variableRoutes } from '../../controller/contract/routes/variables.ts';
import type { SecretsStored } from '../../controller/contract/secrets.ts';
import { counted } from '../../controller/contract/text.ts';
import type { EnvironmentImport, Variable } from '../../controller/contract/variables.ts';
import { call } from '../api/call.ts';
import { queryOf } from '../api/queries.ts';
import { sendCommand } from '../api/send-command.ts';
import { useRead } from '../api/useRead.ts';
import { Confirm } from '../components/Confirm.tsx';
import { Dialog } from '../components/Dialog.tsx';
import { Empty } from '../components/Empty.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';
import { isPreview } from '../projects/members.ts';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { type Change, ConfirmChange } from './ConfirmChange.tsx';
import { EarlierValues } from './EarlierValues.tsx';
import { ImportForm } from './ImportForm.tsx';
import { Outdated } from './Outdated.tsx';
import { RepositoryToken } from './RepositoryToken.tsx';
import { SecretForm } from './SecretForm.tsx';
import { SecretRow } from './SecretRow.tsx';
import { VariableForm } from './VariableForm.tsx';
import { VariableRow } from './VariableRow.tsx';

type Task =
  | { kind: 'import' }
  | { kind: 'enter'; name?: string }
  | { kind: 'edit'; variable?: Variable }
  | { kind: 'rotate' | 'allow'; name: string }
  | { kind: 'confirm'; change: Change; name: string };

export function VariablesScreen({ application }: ApplicationProps): ReactNode {
  const { id, project, repositoryUrl } = application;
  const { answer, problem } = useRead(secretRoutes.list, { applicationId: id });
  const [task, setTask] = useState<Task | null>(null);
  const [notice, setNotice] = useState<Notice | null>(null);
  const plain = useRead(variableRoutes.list, { applicationId: id });
  const variables = plain.answer?.variables ?? [];
  const variableNames = variables.map(({ name }) => name);
  const projectRows = useQuery({
    ...queryOf(projectRoutes.variables, { projectId: project?.id ?? '' }),
    enabled: Boolean(project?.environment),
  }).data?.rows;
  const overrides = ({ name, shared }: Variable) =>
    !shared && Boolean(projectRows?.some((row) => row.name === name && row.shared !== null));
  const mayHavePreviews = !isPreview(application) && Boolean(repositoryUrl || project);
  const allowInPreviews = (name: string, allowed: boolean) =>
    call(projectRoutes.markSecret, { applicationId: id, name, body: { allowed } });
  const secrets = answer?.secrets ?? [];
  const stored = secrets.map(({ name }) => name);
  // It asks the server, so only when a value has changed or work has begun or ended.
  const dependsOn = [secrets, variables, application.status];
  const inUse = useRead(secretRoutes.inUse, { applicationId: id }, { dependsOn }).answer;
  const canRotate = (name: string) =>
    !isPreview(application) && Boolean(inUse?.databasePasswords.some((each) => each.name === name));
  const [, navigate] = useLocation();
  const command = useAction();
  const showConversation = () => navigate(`/applications/${id}`);
  const close = () => setTask(null);
  const begin = (next: Task) => () => {
    setNotice(null);
    setTask(next);
  };
  const confirm = (change: Change, name: string) => begin({ kind: 'confirm', change, name });
  const finish = (next: Notice) => {
    setNotice(next);
    close();
  };
  const isOutdated = (name: string) => inUse?.outdated.includes(name) ?? false;

  return (
    <Page
      wide
      title="Variables and secrets"
      lead="A change reaches the application with its next release or restart."
      actions={
        <>
          <button type="button" className="button" onClick={begin({ kind: 'import' })}>
            Import .env
          </button>
          <button type="button" className="button" onClick={begin({ kind: 'edit' })}>
            Add variable
          </button>
          <button type="button" className="button primary" onClick={begin({ kind: 'enter' })}>
            Add secret
          </button>
        </>
      }
    >
      <Problem text={problem ?? plain.problem ?? command.problem} />
      {notice && <Outcome {...notice} />}
      {inUse && (
        <Outdated
          inUse={inUse}
          stored={stored}
          variables={variableNames}
          onRotate={isPreview(application) ? undefined : (name) => setTask({ kind: 'rotate', name })}
          onRestart={() => command.run(() => sendCommand(application, 'restart', {}).then(showConversation))}
        />
      )}
      {answer && plain.answer && secrets.length + variables.length === 0 && (
        <Empty title="No variables or secrets yet">
          Add the settings, passwords and keys that the application needs, or import its .env file.
        </Empty>
      )}
      <Group title="Variables" lead="Shown as they are, also to Pi and coding agents.">
        {variables.map((variable) => (
          <VariableRow
            key={variable.name}
            variable={variable}
            outdated={isOutdated(variable.name)}
            overrides={overrides(variable)}
            actions={{
              [variable.shared ? 'Override' : 'Edit']: begin({ kind: 'edit', variable }),
              'Make secret': !variable.shared && confirm('makeSecret', variable.name),
              'Remove override': overrides(variable) && confirm('removeOverride', variable.name),
              Remove: !variable.shared && !overrides(variable) && confirm('removeVariable', variable.name),
            }}
          />
        ))}
      </Group>
      <Group title="Secrets" lead="Sealed on this computer, and hidden in output.">
        {secrets.map((secret) => (
          <SecretRow
            key={`${secret.name} ${secret.updatedAt}`}
            applicationId={id}
            secret={secret}
            outdated={isOutdated(secret.name)}
            actions={{
              Replace: begin({ kind: 'enter', name: secret.name }),
              Rotate: canRotate(secret.name) && begin({ kind: 'rotate', name: secret.name }),
              'Allow in previews':
                mayHavePreviews && !secret.forPreviews && begin({ kind: 'allow', name: secret.name }),
              'Keep from previews':
                Boolean(secret.forPreviews) && (() => command.run(() => allowInPreviews(secret.name, false))),
              'Make variable': confirm('makeVariable', secret.name),
              Remove: confirm('removeSecret', secret.name),
            }}
          />
        ))}
      </Group>
      <EarlierValues applicationId={id} />
      {!isPreview(application) && <RepositoryToken applicationId={id} />}

      {task?.kind === 'enter' && (
        <Dialog title={task.name ? 'Replace a secret' : 'Add a secret'} onClose={close}>
          <SecretForm
            applicationId={id}
            name={task.name}
            stored={stored}
            databasePasswords={inUse?.databasePasswords}
            onDone={close}
          />
        </Dialog>
      )}
      {task?.kind === 'edit' && (
        <Dialog title={task.variable ? 'Edit a variable' : 'Add a variable'} onClose={close}>
          {task.variable?.shared && (
            <p className="soft">The new value is for this application alone. The project keeps its own.</p>
          )}
          <VariableForm
            variable={task.variable}
            variables={variableNames}
            secrets={stored}
            onSave={(name, value) =>
              call(variableRoutes.save, { applicationId: id, name, body: { value } }).then(close)
            }
            onCancel={close}
          />
        </Dialog>
      )}
      {task?.kind === 'import' && (
        <Dialog wide title="Import a .env file" onClose={close}>
          <ImportForm
            applicationId={id}
            onCancel={close}
            onImported={(result) => finish({ ...result, text: describeImport(result) })}
          />
        </Dialog>
      )}
      {task?.kind === 'rotate' && (
        <Confirm
          title={`Rotate ${task.name}?`}
          submit="Rotate password"
          danger={false}
          onConfirm={() => sendCommand(application, 'rotate', { secret: task.name }).then(showConversation)}
          onClose={close}
        >
          <p>
            The database and the application get{' '}
            {inUse?.outdated.includes(task.name) ? 'the value that you stored' : 'a new password'}, and restart while
            visitors wait. If a step fails, both get the old one back.
          </p>
        </Confirm>
      )}
      {task?.kind === 'allow' && (
        <Confirm
          title={`Allow ${task.name} in previews?`}
          submit="Allow in previews"
          onConfirm={() => allowInPreviews(task.name, true)}
          onClose={close}
        >
          <p>
            Each preview gets its real value when it starts or is updated, so the code of any previewed branch can read
            and use it. If you stop that later, a preview keeps it until its next update.
          </p>
        </Confirm>
      )}
      {task?.kind === 'confirm' && (
        <ConfirmChange applicationId={id} change={task.change} name={task.name} onDone={finish} onCancel={close} />
      )}
    </Page>
  );
}

function Group({ title, lead, children }: { title: string; lead: string; children: ReactNode[] }): ReactNode {
  if (children.length === 0) return null;
  return (
    <section className="stack">
      <div>
        <h2>{title}</h2>
        <p className="soft">{lead}</p>
      </div>
      <ul className="list" aria-label={title}>
        {children}
      </ul>
    </section>
  );
}

interface Notice extends SecretsStored {
  text?: string;
}

function Outcome({ text, warnings = [] }: Notice): ReactNode {
  const lines = text ? [text, ...warnings] : warnings;
  if (lines.length === 0) return null;
  return (
    <div className={warnings.length > 0 ? 'panel waiting' : 'panel'} role="status">
      {lines.map((line) => (
        <p key={line}>{line}</p>
      ))}
    </div>
  );
}

function describeImport({ variables, secrets, replaced, unexpanded }: EnvironmentImport): string {
  return [
    `Imported ${counted(variables.length, 'variable')} and ${counted(secrets.length, 'secret')}.`,
    replaced.length > 0 && `Replaced: ${replaced.join(', ')}.`,
    unexpanded.length > 0 && `Kept as written, with its “$”: ${unexpanded.join(', ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
