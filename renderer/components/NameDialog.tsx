import { type ReactNode, useState } from 'react';
import { Dialog } from './Dialog.tsx';
import { Field } from './Field.tsx';
import { Form } from './Form.tsx';

interface NameDialogProps {
  title: string;
  hint: string;
  current: string;
  onRename(name: string): Promise<unknown>;
  onClose(): void;
}

/** Asks for the new name of an application or a project. */
export function NameDialog({ title, hint, current, onRename, onClose }: NameDialogProps): ReactNode {
  const [name, setName] = useState(current);
  return (
    <Dialog title={title} onClose={onClose}>
      <Form submit="Rename" onSubmit={() => onRename(name).then(onClose)} onCancel={onClose}>
        <Field label="Name" hint={hint} required maxLength={80} value={name} onChange={setName} />
      </Form>
    </Dialog>
  );
}
