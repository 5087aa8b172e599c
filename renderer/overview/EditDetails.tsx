import { type ReactNode, useState } from 'react';
import { applicationRoutes } from '../../controller/contract/routes/applications.ts';
import { call } from '../api/call.ts';
import { Dialog } from '../components/Dialog.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

export function EditDetails({ application, onClose }: ApplicationProps & { onClose(): void }): ReactNode {
  const [typed, setTyped] = useState<{ address?: string; repositoryUrl?: string }>({});
  const field = (name: keyof typeof typed) => ({
    value: typed[name] ?? application[name] ?? '',
    onChange: (value: string) => setTyped({ ...typed, [name]: value }),
  });
  // Only what was edited is sent, and an emptied field removes its value.
  const change = Object.fromEntries(Object.entries(typed).map(([name, value]) => [name, value.trim() || null]));
  return (
    <Dialog title={`Details of ${application.name}`} onClose={onClose}>
      <Form
        submit="Save"
        onSubmit={() => call(applicationRoutes.change, { applicationId: application.id, body: change }).then(onClose)}
        onCancel={onClose}
      >
        <Field label="Address" hint="Where visitors reach it, with http:// or https://." {...field('address')} />
        <Field
          label="Repository"
          hint="A git address, or the full path of a folder on this computer."
          {...field('repositoryUrl')}
        />
      </Form>
    </Dialog>
  );
}
