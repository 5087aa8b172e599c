import { type ReactNode, useState } from 'react';
import { repositoryRoutes } from '../../controller/contract/routes/repository.ts';
import { call } from '../api/call.ts';
import { useRead } from '../api/useRead.ts';
import { ConfirmButton } from '../components/Confirm.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Problem } from '../components/Problem.tsx';

/** Shown only for a repository at a web address: a folder needs nothing, and SSH uses the owner's keys. */
export function RepositoryToken({ applicationId }: { applicationId: string }): ReactNode {
  const { answer, problem } = useRead(repositoryRoutes.access, { applicationId });
  const [token, setToken] = useState('');
  if (!answer?.origin) return <Problem text={problem} />;

  return (
    <section className="panel stack" aria-label="Repository access">
      <h2>Repository access</h2>
      {answer.hasToken ? (
        <div className="row">
          <p className="soft grow">
            Hallvi reads the repository with a token. It is sent to {answer.origin} only, never to your server or Pi.
          </p>
          <ConfirmButton
            label="Remove token"
            title="Remove the repository’s token?"
            onConfirm={() => call(repositoryRoutes.removeToken, { applicationId })}
          >
            <p>
              Hallvi forgets it. If git on this computer cannot read the repository by itself, nothing can be deployed
              until you enter one again.
            </p>
          </ConfirmButton>
        </div>
      ) : (
        <Form
          submit="Test and save token"
          onSubmit={() => call(repositoryRoutes.saveToken, { applicationId, body: { token } }).then(() => setToken(''))}
        >
          <p className="soft">
            Hallvi uses git’s own sign-in on this computer. For a private repository that git cannot read, give a token
            from {answer.origin}.
          </p>
          <Field
            label="Access token"
            hint="Read access is enough. If your host wants a user name too, write user:token."
            type="password"
            required
            value={token}
            onChange={setToken}
          />
        </Form>
      )}
    </section>
  );
}
