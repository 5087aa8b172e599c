import { type ReactNode, useState } from 'react';
import {
  type ConnectionItem,
  type ProviderName,
  providerNames,
  providers,
} from '../../controller/contract/connections.ts';
import { connectionRoutes } from '../../controller/contract/routes/connections.ts';
import { call } from '../api/call.ts';
import { useRead } from '../api/useRead.ts';
import { ConfirmButton } from '../components/Confirm.tsx';
import { Dialog } from '../components/Dialog.tsx';
import { Age } from '../components/Moment.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { guides } from './guides.ts';
import { TokenForm } from './TokenForm.tsx';

export function Accounts(): ReactNode {
  const { answer, problem } = useRead(connectionRoutes.list);
  return (
    <section className="stack" aria-label="Accounts">
      <h2>Accounts</h2>
      <Problem text={problem} />
      {answer && (
        <ul className="list">
          {providerNames.map((provider) => (
            <Account key={provider} provider={provider} connection={answer[provider]} />
          ))}
        </ul>
      )}
    </section>
  );
}

function Account({ provider, connection }: { provider: ProviderName; connection?: ConnectionItem }): ReactNode {
  const { title, baseUrl } = providers[provider];
  const [entering, setEntering] = useState(false);
  const close = () => setEntering(false);
  return (
    <li className="account row" aria-label={title}>
      <div className="grow connection">
        <p>{title}</p>
        <p className="soft small">{connection?.found ?? guides[provider].use}</p>
        {connection && connection.baseUrl !== baseUrl && <p className="soft small">{connection.baseUrl}</p>}
        {connection && (
          <Status tone="good">
            Checked <Age at={connection.connectedAt} />
          </Status>
        )}
      </div>
      {connection && (
        <ConfirmButton
          label="Disconnect"
          title={`Disconnect ${title}?`}
          onConfirm={() => call(connectionRoutes.disconnect, { provider })}
        >
          <p>
            Hallvi forgets the token, and can do nothing at {title} until you enter one again. What you have there
            stays, and so does what it costs.
          </p>
        </ConfirmButton>
      )}
      <button type="button" className="button" onClick={() => setEntering(true)}>
        {connection ? 'Replace token' : 'Connect'}
      </button>
      {entering && (
        <Dialog title={`Connect ${title}`} onClose={close}>
          <TokenForm
            provider={provider}
            currentBaseUrl={connection?.baseUrl}
            onConnected={close}
            actions={
              <button type="button" className="button quiet" onClick={close}>
                Cancel
              </button>
            }
          />
        </Dialog>
      )}
    </li>
  );
}
