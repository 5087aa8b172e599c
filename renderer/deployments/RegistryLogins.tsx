import { type ReactNode, useState } from 'react';
import type { RegistryUser } from '../../controller/contract/images.ts';
import { imageRoutes } from '../../controller/contract/routes/images.ts';
import { call } from '../api/call.ts';
import { ConfirmButton } from '../components/Confirm.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';

interface RegistryLoginsProps {
  applicationId: string;
  logins: RegistryUser[];
  onDone(): void;
}

export function RegistryLogins({ applicationId, logins, onDone }: RegistryLoginsProps): ReactNode {
  const [typed, setTyped] = useState({ registry: '', user: '', password: '' });
  const field = (name: keyof typeof typed) => ({
    required: true,
    value: typed[name],
    onChange: (value: string) => setTyped({ ...typed, [name]: value }),
  });
  const save = () => call(imageRoutes.saveLogin, { applicationId, body: typed }).then(onDone);

  return (
    <Form submit="Save" onSubmit={save} onCancel={onDone}>
      <p className="soft">The server pulls this application’s private images with these. No container gets them.</p>
      <Field label="Registry" placeholder="ghcr.io" hint="For Docker Hub, docker.io." {...field('registry')} />
      <div className="fields">
        <Field label="User" {...field('user')} />
        <Field label="Token or password" type="password" {...field('password')} />
      </div>
      {logins.length > 0 && (
        <ul className="list" aria-label="Saved logins">
          {logins.map(({ registry, user }) => (
            <li key={registry} className="row">
              <span className="grow clip">
                <code>{registry}</code> as {user}
              </span>
              <ConfirmButton
                label="Remove"
                className="button quiet small"
                aria-label={`Remove the login to ${registry}`}
                title={`Remove the login to ${registry}?`}
                onConfirm={() => call(imageRoutes.removeLogin, { applicationId, registry })}
              >
                <p>Hallvi forgets its password. Private images cannot be pulled from there until you enter it again.</p>
              </ConfirmButton>
            </li>
          ))}
        </ul>
      )}
    </Form>
  );
}
