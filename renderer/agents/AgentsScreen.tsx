import './agents.css';
import type { ReactNode } from 'react';
import type { AppsResult } from '../../controller/contract/mcp.ts';
import { agentSetUpRoutes } from '../../controller/contract/routes/agents.ts';
import { counted } from '../../controller/contract/text.ts';
import { useRead } from '../api/useRead.ts';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { RegistrationRow } from './RegistrationRow.tsx';
import { ShimRow } from './ShimRow.tsx';

const worked = ({ controller, applications }: AppsResult) =>
  `It works: ${controller} listed ${counted(applications.length, 'application')}.`;

export function AgentsScreen(): ReactNode {
  const { answer, problem, readAgain } = useRead(agentSetUpRoutes.read, {}, { onFocus: true });
  return (
    <Page title="Agents" lead="Let coding agents on this computer ask Pi for work. Approving it stays with you.">
      <Problem text={problem} />
      {answer && (
        <>
          <section className="stack agents">
            <h2>Command line</h2>
            <ul className="list">
              <ShimRow shim={answer.shim} onChange={readAgain} />
            </ul>
          </section>
          <section className="stack agents">
            <div>
              <h2>MCP</h2>
              <p className="soft">Hallvi adds one entry to the program’s settings, and leaves the rest as it is.</p>
            </div>
            <ul className="list">
              {answer.registrations.map((registration) => (
                <RegistrationRow
                  key={registration.host}
                  routes={agentSetUpRoutes}
                  registration={registration}
                  worked={worked}
                  onChange={readAgain}
                />
              ))}
            </ul>
          </section>
        </>
      )}
    </Page>
  );
}
