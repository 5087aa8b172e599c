import { type ReactNode, useState } from 'react';
import { checkRoutes } from '../../controller/contract/routes/checks.ts';
import type { ServerWatch } from '../../controller/contract/watching.ts';
import { call } from '../api/call.ts';
import { ConfirmButton } from '../components/Confirm.tsx';
import { Dialog } from '../components/Dialog.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { useWebhookFields } from '../settings/WebhookFields.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

export function EditAlerts({
  application,
  watch,
  onSaved,
  onClose,
}: ApplicationProps & { watch: ServerWatch; onSaved(): void; onClose(): void }): ReactNode {
  const { webhook, fields } = useWebhookFields();
  const [heartbeatUrl, setHeartbeatUrl] = useState('');
  const applicationId = application.id;
  const finish = () => {
    onClose();
    onSaved();
  };
  const useSettings = watch.alerts && watch.webhook && (
    <ConfirmButton
      label="Use the webhook in Settings"
      className="button"
      title="Forget this application’s own alerts?"
      onConfirm={() => call(checkRoutes.removeAlerts, { applicationId }).then(finish)}
    >
      <p>Hallvi forgets its webhook and heartbeat addresses.</p>
    </ConfirmButton>
  );
  return (
    <Dialog title={`Alerts of ${application.name}`} onClose={onClose}>
      <Form
        submit="Save and watch"
        actions={useSettings}
        onCancel={onClose}
        onSubmit={() =>
          call(checkRoutes.saveAlerts, { applicationId, body: { ...webhook, heartbeatUrl } }).then(finish)
        }
      >
        <p className="soft">
          The server uses these in place of the webhook in Settings, and tries them before it starts.
        </p>
        {fields}
        <Field
          label="Heartbeat address (optional)"
          hint="From Healthchecks, or an Uptime Kuma push monitor. The server calls it twice a minute, and that service tells you when it stops."
          type="password"
          value={heartbeatUrl}
          onChange={setHeartbeatUrl}
        />
      </Form>
    </Dialog>
  );
}
