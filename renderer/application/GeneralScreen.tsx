import { type ReactNode, useState } from 'react';
import { applicationRoutes } from '../../controller/contract/routes/applications.ts';
import { call } from '../api/call.ts';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';
import { ModeButton } from '../conversation/ModeButton.tsx';
import { EditDetails } from '../overview/EditDetails.tsx';
import { isPreview } from '../projects/members.ts';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { RemoveDialog } from './RemoveDialog.tsx';
import { RenameDialog } from './RenameDialog.tsx';
import { SettingRow } from './SettingRow.tsx';

type Task = 'Rename…' | 'Edit details' | 'Remove…';

export function GeneralScreen({ application }: ApplicationProps): ReactNode {
  const { id, name, address, repositoryUrl } = application;
  const [open, setOpen] = useState<Task | null>(null);
  const { problem, run } = useAction();
  const dialog = { application, onClose: () => setOpen(null) };
  const button = (task: Task, kind = '') => (
    <button type="button" className={`button ${kind}`} onClick={() => setOpen(task)}>
      {task}
    </button>
  );
  const mode = (
    <ModeButton
      application={application}
      onChange={(body) => run(() => call(applicationRoutes.change, { applicationId: id, body }))}
    />
  );
  return (
    <Page title="General" wide>
      <Problem text={problem} />
      <ul className="list">
        <SettingRow label="Name" control={button('Rename…')}>
          {name}
        </SettingRow>
        <SettingRow label="Address and repository" control={!isPreview(application) && button('Edit details')}>
          <p>{address ?? 'No address yet'}</p>
          <p>{repositoryUrl ?? 'No repository'}</p>
        </SettingRow>
        <SettingRow label="Permissions" control={mode}>
          Which work waits for your approval.
        </SettingRow>
        {!isPreview(application) && (
          <SettingRow label="Remove from Hallvi" control={button('Remove…', 'danger')}>
            Hallvi forgets it. To take it off its server too, first choose Tear down in the menu at the top right.
          </SettingRow>
        )}
      </ul>
      {open === 'Rename…' && <RenameDialog {...dialog} />}
      {open === 'Edit details' && <EditDetails {...dialog} />}
      {open === 'Remove…' && <RemoveDialog {...dialog} />}
    </Page>
  );
}
