import type { ReactNode } from 'react';
import type { Backup } from '../../controller/contract/backups.ts';
import { limits } from '../../controller/contract/limits.ts';
import { sendCommand } from '../api/send-command.ts';
import { Confirm } from '../components/Confirm.tsx';
import { clockTime } from '../components/Moment.tsx';
import { Status } from '../components/Status.tsx';
import { showPageTop } from '../components/show-page-top.ts';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

export function RestoreDialog({
  application,
  backup,
  onClose,
}: ApplicationProps & { backup: Backup | 'latest'; onClose(): void }): ReactNode {
  const [id, name] =
    backup === 'latest' ? [backup, 'the newest backup'] : [backup.id, `the backup of ${clockTime(backup.at)}`];
  return (
    <Confirm
      title={`Restore ${name}?`}
      submit="Restore"
      onClose={onClose}
      onConfirm={() => sendCommand(application, 'restore', { copy: id }).then(showPageTop)}
    >
      <p>
        The application is stopped, and its data is replaced. All that was written since goes into a safety backup,
        which is kept for {limits.safetyBackupDays} days.
      </p>
      {backup !== 'latest' && backup.lost && <Status tone="warning">This backup has lost {backup.lost.what}.</Status>}
    </Confirm>
  );
}
