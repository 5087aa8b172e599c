import { type ReactNode, useState } from 'react';
import { applicationRoutes } from '../../controller/contract/routes/applications.ts';
import { call } from '../api/call.ts';
import { Dialog } from '../components/Dialog.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

export function RenameDialog({ application, onClose }: ApplicationProps & { onClose(): void }): ReactNode {
  const [name, setName] = useState(application.name);
  const rename = () => call(applicationRoutes.change, { applicationId: application.id, body: { name } }).then(onClose);
  return (
    <Dialog title={`Rename ${application.name}`} onClose={onClose}>
      <Form submit="Rename" onSubmit={rename} onCancel={onClose}>
        <Field
          label="Name"
          hint="Its id stays the same. Scripts that name it in words need the new name."
          required
          maxLength={80}
          value={name}
          onChange={setName}
        />
      </Form>
    </Dialog>
  );
}
