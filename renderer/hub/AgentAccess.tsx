import type { ReactNode } from 'react';
import type { AgentAccess as Access, HubStatus } from '../../controller/contract/handoffs.ts';
import { hubRoutes } from '../../controller/contract/routes/handoffs.ts';
import { counted } from '../../controller/contract/text.ts';
import { RegistrationRow } from '../agents/RegistrationRow.tsx';
import { call } from '../api/call.ts';
import { Choices } from '../components/Choices.tsx';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';

const meanings: Record<Access, string> = {
  none: 'The token stays sealed. Pi’s handoffs work all the same.',
  observer: 'They can read machines, sessions and files, and change nothing.',
  owner:
    'They can read everything, start and prompt other agents, answer their approvals, and run commands on your machines. Hallvi asks you about none of it.',
};

const worked = ({ machines }: { machines: unknown[] }) =>
  `It works: the Hub listed ${counted(machines.length, 'machine')}.`;

export function AgentAccess({ status, onChange }: { status: HubStatus; onChange(): void }): ReactNode {
  const { problem, run } = useAction();
  const access = status.hub?.agentAccess ?? 'none';
  // An entry that is left without access cannot work, and is shown so that it can be removed.
  const registrations = status.registrations.filter(
    ({ state }) => access !== 'none' || state === 'registered' || state === 'different',
  );
  if (!status.hub && registrations.length === 0) return null;

  return (
    <section className="stack agents" aria-label="Coding agents">
      <div>
        <h2>Coding agents on this computer</h2>
        <p className="soft">
          <code>hallvi hapi</code> gives them the Hub as MCP tools, even while Hallvi is not running.
        </p>
      </div>
      {status.hub && (
        <>
          <Choices
            label="Their access"
            options={{ none: 'None', observer: 'Observer', owner: 'Owner' }}
            value={access}
            onChange={(agentAccess) => run(() => call(hubRoutes.setAgentAccess, { body: { agentAccess } }))}
          />
          <p>{meanings[access]}</p>
          <Problem text={problem} />
          <p className="soft small connection">
            {access === 'none' ? 'Observer and Owner put a copy of the token in' : 'A copy of the token is in'}{' '}
            <code>{status.tokenFile}</code>, unsealed. Any program that runs as you can read it, a coding agent too, and
            then do all that the Hub allows. The programs’ own settings hold only its path. An agent that is running
            keeps the access that it started with.
          </p>
        </>
      )}
      {registrations.length > 0 && (
        <ul className="list">
          {registrations.map((registration) => (
            <RegistrationRow
              key={registration.host}
              routes={hubRoutes}
              registration={registration}
              worked={worked}
              onChange={onChange}
            />
          ))}
        </ul>
      )}
    </section>
  );
}
