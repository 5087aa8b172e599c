import './accounts.css';
import { type ReactNode, useState } from 'react';
import { type ProviderName, providers } from '../../controller/contract/connections.ts';
import { connectionRoutes } from '../../controller/contract/routes/connections.ts';
import { call } from '../api/call.ts';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';
import { WebLink } from '../components/WebLink.tsx';
import { guides } from './guides.ts';

interface TokenFormProps {
  provider: ProviderName;
  /** That of the connection which this one replaces. */
  currentBaseUrl?: string;
  onConnected?(): unknown;
  actions?: ReactNode;
}

export function TokenForm({ provider, currentBaseUrl, onConnected, actions }: TokenFormProps): ReactNode {
  const { title, baseUrl: usual } = providers[provider];
  const { page, steps } = guides[provider];
  const [token, setToken] = useState('');
  const [baseUrl, setBaseUrl] = useState(currentBaseUrl ?? usual);
  const gh = useAction();

  async function connect(): Promise<void> {
    await call(connectionRoutes.connect, { provider, body: { token, baseUrl } });
    await onConnected?.();
  }
  async function adoptGhLogin(): Promise<void> {
    await call(connectionRoutes.useGhLogin, { body: { baseUrl } });
    await onConnected?.();
  }

  return (
    <Form submit="Check and connect" onSubmit={connect} actions={actions}>
      <ol className="token-steps">
        <li>
          Go to <WebLink url={page} />
        </li>
        {steps.map((step) => (
          <li key={step}>{step}</li>
        ))}
      </ol>
      <Field
        label={`${title} token`}
        hint="Sealed on this computer. It never reaches Pi, a server or a log."
        type="password"
        required
        value={token}
        onChange={setToken}
      />
      <details className="more-fields">
        <summary>Another address for the API</summary>
        <Field
          label="Base URL"
          hint="The token is sent here, and nowhere else."
          value={baseUrl}
          onChange={setBaseUrl}
        />
      </details>
      {provider === 'github' && (
        <div className="panel row">
          <p className="grow soft">
            Or let Hallvi keep a copy of the login of your <code>gh</code> command, which opens all your repositories.
          </p>
          <button type="button" className="button" disabled={gh.busy} onClick={() => gh.run(adoptGhLogin)}>
            Use my gh login
          </button>
        </div>
      )}
      <Problem text={gh.problem} />
    </Form>
  );
}
