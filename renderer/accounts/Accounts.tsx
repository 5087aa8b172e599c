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
import { Dialog } from '../components/Dialog.tsx';
import { Age } from '../components/Moment.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { useAction } from '../components/useAction.ts';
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
  const { problem, run } = useAction();
  const close = () => setEntering(false);
  return (
    <li className="row" aria-label={title}>
      <div className="grow connection">
        <p>{title}</p>
        <p className="soft small">{connection?.found ?? guides[provider].use}</p>
        {connection && connection.baseUrl !== baseUrl && <p className="soft small">{connection.baseUrl}</p>}
        {connection && (
          <Status tone="good">
            Checked <Age at={connection.connectedAt} />
          </Status>
        )}
        <Problem text={problem} />
      </div>
      {connection && (
        <button
          type="button"
          className="button quiet"
          onClick={() => run(() => call(connectionRoutes.disconnect, { provider }))}
        >
          Disconnect
        </button>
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
