import './adoption.css';
import { type ReactNode, useState } from 'react';
import type { ComposeProject } from '../../controller/contract/adoption.ts';
import { adoptionRoutes } from '../../controller/contract/routes/adoption.ts';
import { counted } from '../../controller/contract/text.ts';
import { sendCommand } from '../api/send-command.ts';
import { useRead } from '../api/useRead.ts';
import { Form } from '../components/Form.tsx';
import { Problem } from '../components/Problem.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

interface AdoptFormProps extends ApplicationProps {
  requestKey?: string;
  onSent(): unknown;
  onCancel?(): void;
}

export function AdoptForm({ application, requestKey, onSent, onCancel }: AdoptFormProps): ReactNode {
  const { answer, problem } = useRead(adoptionRoutes.projects, { applicationId: application.id }, { onFocus: true });
  const [project, setProject] = useState('');

  return (
    <Form
      submit="Adopt"
      disabled={!project}
      onCancel={onCancel}
      onSubmit={() => sendCommand(application, 'adopt', { project }, requestKey).then(onSent)}
    >
      <p className="soft">
        Choose a Compose project. Hallvi imports its environment, stops it, takes a safety copy, and starts it on the
        same volumes and ports. If that fails, the old containers run again.{' '}
        {application.permissionMode === 'bypass'
          ? 'This application is in Bypass, so it starts at once.'
          : 'You read what was found, and approve it, first.'}
      </p>
      <Problem text={problem} />
      {!answer && !problem && <p role="status">Asking the server…</p>}
      {answer?.projects.length === 0 && <p>This server has no Compose project.</p>}
      {answer && answer.projects.length > 0 && (
        <fieldset className="compose-projects" aria-label="Compose projects on the server">
          {answer.projects.map((each) => (
            <label key={each.name}>
              <input
                type="radio"
                name="project"
                checked={each.name === project}
                disabled={each.application !== null}
                onChange={() => setProject(each.name)}
              />
              <span>
                <strong>{each.name}</strong> <span className="soft">{each.services.join(', ')}</span>
                <span className="small soft">{describe(each)}</span>
              </span>
            </label>
          ))}
        </fieldset>
      )}
    </Form>
  );
}

function describe({ application, deployedByHallvi, folder, running, containers }: ComposeProject): string {
  if (application) return `Already the application ${application}`;
  const origin = deployedByHallvi ? 'Deployed by a Hallvi' : folder;
  return [`${running} of ${counted(containers, 'container')} running`, origin].filter(Boolean).join(' · ');
}
