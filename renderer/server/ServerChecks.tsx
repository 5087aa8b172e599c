import './server.css';
import type { ReactNode } from 'react';
import type { HostCheck } from '../../controller/contract/server.ts';
import type { AppItem } from '../../controller/contract/wire.ts';
import { sendCommand } from '../api/send-command.ts';
import { Status, type Tone } from '../components/Status.tsx';

const statuses: Record<HostCheck['status'], [Tone, string]> = {
  passed: ['good', 'Fine'],
  warning: ['waiting', 'Needs attention'],
  failed: ['bad', 'Needed for releases'],
  unknown: ['unknown', 'Unknown'],
};

interface ServerChecksProps {
  checks: (Omit<HostCheck, 'name'> & { name: string })[];
  /** What a failure is called, where it does not stop releases. */
  failed?: string;
}

export function ServerChecks({ checks, failed }: ServerChecksProps): ReactNode {
  return (
    <ul className="list server-checks" aria-label="Server checks">
      {checks.map(({ name, status, found, fix }) => (
        <li key={name}>
          <h3>{name}</h3>
          <span>{found}</span>
          <Status tone={statuses[status][0]}>{(status === 'failed' && failed) || statuses[status][1]}</Status>
          {fix && <p className="soft small">{withCode(fix)}</p>}
        </li>
      ))}
    </ul>
  );
}

/** Not Markdown, because a fix quotes the server's name for the user. */
function withCode(text: string): ReactNode {
  return text.split('`').map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part));
}

export const askToInstallDocker = (application: AppItem): Promise<unknown> =>
  sendCommand(application, 'install_docker', {});
