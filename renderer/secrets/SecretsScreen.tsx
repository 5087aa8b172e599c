import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import { secretRoutes } from '../../controller/contract/routes/secrets.ts';
import type { SecretsImport } from '../../controller/contract/secrets.ts';
import { call } from '../api/call.ts';
import { sendCommand } from '../api/send-command.ts';
import { useRead } from '../api/useRead.ts';
import { Dialog } from '../components/Dialog.tsx';
import { Empty } from '../components/Empty.tsx';
import { Form } from '../components/Form.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { EarlierValues } from './EarlierValues.tsx';
import { ImportForm } from './ImportForm.tsx';
import { Outdated } from './Outdated.tsx';
import { RepositoryToken } from './RepositoryToken.tsx';
import { SecretForm } from './SecretForm.tsx';
import { SecretRow } from './SecretRow.tsx';

type Task = { kind: 'import' } | { kind: 'enter'; name?: string } | { kind: 'remove' | 'rotate'; name: string };

export function SecretsScreen({ application }: ApplicationProps): ReactNode {
  const { id } = application;
  const { answer, problem } = useRead(secretRoutes.list, { applicationId: id });
  const [task, setTask] = useState<Task | null>(null);
  const [imported, setImported] = useState<SecretsImport | null>(null);
  const secrets = answer?.secrets ?? [];
  const stored = secrets.map(({ name }) => name);
  // It asks the server, so only when a secret has changed or work has begun or ended.
  const dependsOn = [secrets, application.status];
  const inUse = useRead(secretRoutes.inUse, { applicationId: id }, { dependsOn }).answer;
  const isPassword = (name: string) => inUse?.databasePasswords.some((each) => each.name === name) ?? false;
  const [, navigate] = useLocation();
  const command = useAction();
  const showConversation = () => navigate(`/applications/${id}`);
  const close = () => setTask(null);
  const begin = (next: Task) => () => {
    setImported(null);
    setTask(next);
  };

  return (
    <Page
      wide
      title="Secrets"
      lead="Sealed on this computer. A change reaches the application with its next release or restart."
      actions={
        <>
          <button type="button" className="button" onClick={begin({ kind: 'import' })}>
            Import .env
          </button>
          <button type="button" className="button primary" onClick={begin({ kind: 'enter' })}>
            Add secret
          </button>
        </>
      }
    >
      <Problem text={problem ?? command.problem} />
      {imported && <Imported {...imported} />}
      {inUse && (
        <Outdated
          inUse={inUse}
          stored={stored}
          onRotate={(name) => setTask({ kind: 'rotate', name })}
          onRestart={() => command.run(() => sendCommand(application, 'restart', {}).then(showConversation))}
        />
      )}
      {answer && secrets.length === 0 && (
        <Empty title="No secrets yet">
          Add the passwords and keys that the application needs, or import its .env file.
        </Empty>
      )}
      {secrets.length > 0 && (
        <ul className="list" aria-label="Secrets">
          {secrets.map((secret) => (
            <SecretRow
              key={`${secret.name} ${secret.updatedAt}`}
              applicationId={id}
              secret={secret}
              outdated={inUse?.outdated.includes(secret.name) ?? false}
              actions={{
                Rotate: isPassword(secret.name) && begin({ kind: 'rotate', name: secret.name }),
                Replace: begin({ kind: 'enter', name: secret.name }),
                Remove: begin({ kind: 'remove', name: secret.name }),
              }}
            />
          ))}
        </ul>
      )}
      <EarlierValues applicationId={id} />
      <RepositoryToken applicationId={id} />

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
      {task?.kind === 'import' && (
        <Dialog title="Import a .env file" onClose={close}>
          <ImportForm
            applicationId={id}
            onCancel={close}
            onImported={(result) => {
              setImported(result);
              close();
            }}
          />
        </Dialog>
      )}
      {task?.kind === 'rotate' && (
        <Dialog title={`Rotate ${task.name}?`} onClose={close}>
          <Form
            submit="Rotate password"
            onSubmit={() => sendCommand(application, 'rotate', { secret: task.name }).then(showConversation)}
            onCancel={close}
          >
            <p>
              The database and the application get{' '}
              {inUse?.outdated.includes(task.name) ? 'the value that you stored' : 'a new password'}, and restart while
              visitors wait. If a step fails, both get the old one back.
            </p>
          </Form>
        </Dialog>
      )}
      {task?.kind === 'remove' && (
        <Dialog title={`Remove ${task.name}?`} onClose={close}>
          <Form
            submit="Remove secret"
            danger
            onSubmit={() => call(secretRoutes.remove, { applicationId: id, name: task.name }).then(close)}
            onCancel={close}
          >
            <p>Its value is kept under Earlier values. What is running keeps it until the next release or restart.</p>
          </Form>
        </Dialog>
      )}
    </Page>
  );
}

function Imported({ added, replaced, unexpanded }: SecretsImport): ReactNode {
  return (
    <div className={unexpanded.length > 0 ? 'panel waiting' : 'panel'} role="status">
      <p>
        Added {added.length}
        {replaced.length > 0 && `, and replaced ${replaced.join(', ')}`}.
      </p>
      {unexpanded.length > 0 && (
        <p>
          Check {unexpanded.join(', ')}: a reference to another variable was kept as written, since values are literal.
        </p>
      )}
    </div>
  );
}
