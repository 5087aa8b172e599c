import { type ReactNode, useState } from 'react';
import { providers } from '../../controller/contract/connections.ts';
import type { DnsProviderName } from '../../controller/contract/domains.ts';
import { connectionRoutes } from '../../controller/contract/routes/connections.ts';
import { domainRoutes } from '../../controller/contract/routes/domains.ts';
import { TokenForm } from '../accounts/TokenForm.tsx';
import { call } from '../api/call.ts';
import { useRead } from '../api/useRead.ts';
import { Choices } from '../components/Choices.tsx';
import { Form } from '../components/Form.tsx';

const ways = { cloudflare: 'Through Cloudflare', hetzner: 'Through Hetzner', hand: 'I add it by hand' };

export function DnsAccessForm({
  applicationId,
  domain,
  actions,
}: {
  applicationId: string;
  domain: string;
  actions: ReactNode;
}): ReactNode {
  const { answer: lookup } = useRead(domainRoutes.lookUp, { query: { name: domain } }, { dependsOn: domain });
  const { answer: connections } = useRead(connectionRoutes.list);
  const [chosen, choose] = useState<DnsProviderName | 'hand' | null>(null);
  const [replacing, setReplacing] = useState(false);
  const through = chosen ?? lookup?.provider ?? 'hand';
  const answer = () => call(domainRoutes.giveDnsAccess, { applicationId, body: { domain, through } });

  function form(): ReactNode {
    if (through === 'hand')
      return (
        <Form submit="Show me the record" onSubmit={answer} actions={actions}>
          <p className="soft">This works with any provider. Hallvi shows the record, and carries on when DNS has it.</p>
        </Form>
      );
    const connection = connections?.[through];
    // Once it is begun, the form stays, so that it can say when the new token lacks this domain.
    if (!connection || replacing)
      return (
        <div onSubmit={() => setReplacing(true)}>
          <TokenForm
            key={through}
            provider={through}
            currentBaseUrl={connection?.baseUrl}
            onConnected={answer}
            actions={actions}
          />
        </div>
      );
    const replace = (
      <button type="button" className="button" onClick={() => setReplacing(true)}>
        Use another token
      </button>
    );
    return (
      <Form
        submit={`Use ${providers[through].title}`}
        onSubmit={answer}
        actions={
          <>
            {replace}
            {actions}
          </>
        }
      >
        <p className="soft">Connected: {connection.found}</p>
      </Form>
    );
  }

  return (
    <>
      <Choices label="How it is added" options={ways} value={through} onChange={choose} />
      {lookup?.zone && (
        <p className="soft small">
          The name servers of {lookup.zone} are {lookup.nameServers.join(', ')}.
        </p>
      )}
      {form()}
    </>
  );
}
