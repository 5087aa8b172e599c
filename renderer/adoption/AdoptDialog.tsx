import type { ReactNode } from 'react';
import { Dialog } from '../components/Dialog.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { AdoptForm } from './AdoptForm.tsx';

export function AdoptDialog({ application, onClose }: ApplicationProps & { onClose(): void }): ReactNode {
  return (
    <Dialog title="Adopt a running stack" onClose={onClose}>
      <AdoptForm application={application} onSent={onClose} onCancel={onClose} />
    </Dialog>
  );
}
