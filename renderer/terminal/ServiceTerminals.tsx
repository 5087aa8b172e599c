import type { ReactNode } from 'react';
import { terminalRoutes } from '../../controller/contract/routes/terminal.ts';
import { useRead } from '../api/useRead.ts';
import { Explanation } from '../components/Explanation.tsx';
import { openShell } from './shells.ts';

/** The running containers that a shell, or a database's client, can be opened in. */
export function ServiceTerminals({ applicationId, disabled }: { applicationId: string; disabled: boolean }): ReactNode {
  const { answer, problem } = useRead(terminalRoutes.services, { applicationId }, { onFocus: true });
  if (problem) return <Explanation className="soft" text={`Its services could not be listed. ${problem}`} />;
  if (!answer?.services.length) return null;
  return (
    <section className="stack" aria-label="Inside a service">
      <div>
        <h2>Inside a service</h2>
        <p className="soft">
          A database’s client opens signed in. Files outside a volume go when the container is replaced.
        </p>
      </div>
      <ul className="list">
        {answer.services.map(({ name: service, client }) => (
          <li key={service} className="row">
            <strong className="grow clip">{service}</strong>
            {[client ?? [], undefined].flat().map((program) => (
              <button
                key={program ?? 'shell'}
                type="button"
                className="button small"
                aria-label={`${program ?? 'Shell'} in ${service}`}
                disabled={disabled}
                onClick={() => openShell(applicationId, { service, client: program })}
              >
                {program ?? 'Shell'}
              </button>
            ))}
          </li>
        ))}
      </ul>
    </section>
  );
}
