import './agents.css';
import type { ReactNode } from 'react';
import { ledgerSetUpRoutes } from '../../controller/contract/routes/agents.ts';
import { useRead } from '../api/useRead.ts';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { RegistrationRow } from './RegistrationRow.tsx';

export function LedgerSection(): ReactNode {
  const { answer, problem, readAgain } = useRead(ledgerSetUpRoutes.read, {}, { onFocus: true });
  return (
    <Page title="Ledger" lead="Let any agent on this computer keep an append-only record of why it did things.">
      <Problem text={problem} />
      {answer && (
        <section className="stack agents">
          <div>
            <h2>MCP</h2>
            <p className="soft">
              The agent gets the <code>halo_*</code> tools and writes to <code>~/.halo/ledger.sqlite</code>, apart from
              your applications’ history. Read it with <code>hallvi ledger trace</code>.
            </p>
          </div>
          <ul className="list">
            {answer.registrations.map((registration) => (
              <RegistrationRow
                key={registration.host}
                routes={ledgerSetUpRoutes}
                registration={registration}
                worked={() => 'It works: the ledger opened, and halo_guide answered.'}
                onChange={readAgain}
              />
            ))}
          </ul>
        </section>
      )}
    </Page>
  );
}
