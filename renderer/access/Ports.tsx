import type { ReactNode } from 'react';
import { isProxyContainer, type ListeningPort, type PublicCheck } from '../../controller/contract/access.ts';
import { domainRoutes } from '../../controller/contract/routes/domains.ts';
import { useRead } from '../api/useRead.ts';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';

interface PortsProps {
  applicationId: string;
  sshPort: number;
  check: PublicCheck | null;
}

export function Ports({ applicationId, sshPort, check }: PortsProps): ReactNode {
  const { answer, problem } = useRead(domainRoutes.ports, { applicationId }, { dependsOn: check?.checkedAt });
  function whose({ port, container }: ListeningPort): string {
    if (container) return isProxyContainer(container) ? 'Hallvi’s proxy' : container;
    return port === sshPort ? 'SSH' : 'A program on the server';
  }
  return (
    <section className="stack" aria-label="Ports">
      <h2>Ports on the server</h2>
      <Problem text={problem} />
      {!answer && !problem && <Status tone="busy">Asking the server</Status>}
      {answer && (
        <ul className="list">
          {answer.ports.length === 0 && <li className="soft">The server listed none.</li>}
          {answer.ports.map((each) => (
            <li key={`${each.port}/${each.protocol}`} className="row">
              <code className="port">
                {each.port}/{each.protocol}
              </code>
              <span className="grow clip">{whose(each)}</span>
              <span>{whoReaches(each, check)}</span>
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}

/** The server cannot see the provider's firewall, so only a try from outside can tell. */
function whoReaches({ port, protocol, local }: ListeningPort, check: PublicCheck | null): string {
  if (local) return 'Only the server itself';
  const probe = protocol === 'tcp' && check?.probes.find((each) => each.port === port);
  if (!probe) return 'Anyone, unless a firewall stops them. Not tried';
  return probe.open ? 'Anyone: it answered the last check' : 'Blocked from outside at the last check';
}
