import type { ReactNode } from 'react';
import { applicationRoutes } from '../../controller/contract/routes/applications.ts';
import { call } from '../api/call.ts';
import { NameDialog } from '../components/NameDialog.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

export function RenameDialog({ application, onClose }: ApplicationProps & { onClose(): void }): ReactNode {
  return (
    <NameDialog
      title={`Rename ${application.name}`}
      hint="Its id stays the same. Scripts that name it in words need the new name."
      current={application.name}
      onRename={(name) => call(applicationRoutes.change, { applicationId: application.id, body: { name } })}
      onClose={onClose}
    />
  );
}
