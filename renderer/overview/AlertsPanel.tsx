import { type ReactNode, useState } from 'react';
import { checkRoutes } from '../../controller/contract/routes/checks.ts';
import { type ServerWatch, webhookFormats } from '../../controller/contract/watching.ts';
import { call } from '../api/call.ts';
import { useRead } from '../api/useRead.ts';
import { ConfirmButton } from '../components/Confirm.tsx';
import { Dialog } from '../components/Dialog.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Age } from '../components/Moment.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { useCommand } from '../conversation/useCommand.tsx';
import { useWebhookFields } from '../settings/WebhookFields.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

/** What is and is not watched while this computer is off. */
export function AlertsPanel({ application }: ApplicationProps): ReactNode {
  const { answer: watch } = useRead(checkRoutes.serverWatch, { applicationId: application.id });
  const [editing, setEditing] = useState(false);
  const { send, progress } = useCommand(application);
  if (!watch) return null;
  const { installed, wanted, checkedAt, problem, alerts, webhook, isPossible } = watch;
  const destination = installed ?? alerts ?? webhook;
  const turn = (state: 'on' | 'off') => send('watch_from_server', { state });
  const button = (label: string, onClick: () => void, kind = '') => (
    <button type="button" className={`button small ${kind}`} disabled={application.status !== 'idle'} onClick={onClick}>
      {label}
    </button>
  );

  return (
    <section className="panel stack" aria-label="Alerts">
      <header className="row wraps">
        <h2 className="grow">Alerts while this computer is off</h2>
        {isPossible && (alerts || webhook) && button('Addresses', () => setEditing(true))}
        {isPossible &&
          (!installed || problem) &&
          button(
            installed ? 'Install again' : 'Watch from the server',
            () => (alerts || webhook ? turn('on') : setEditing(true)),
            'primary',
          )}
        {wanted && button('Turn off', () => turn('off'), 'quiet')}
      </header>
      <Problem text={problem} />
      {progress}
      <dl className="facts">
        <dt>Watched</dt>
        <dd>
          {installed ? (
            'Endpoints, containers, errors, disk, certificates, backups and scheduled jobs'
          ) : (
            <Status tone="unknown">Nothing</Status>
          )}
          {checkedAt && (
            <span className="soft">
              . Last checked <Age at={checkedAt} />
            </span>
          )}
        </dd>
        <dt>Not watched</dt>
        <dd>{notWatched(watch)}</dd>
        {destination && (
          <>
            <dt>Tells</dt>
            <dd>
              {webhookFormats[destination.format]} at {destination.host}
              {installed?.heartbeatHost && `, with a heartbeat to ${installed.heartbeatHost}`}
            </dd>
          </>
        )}
      </dl>
      {editing && (
        <EditAlerts
          application={application}
          watch={watch}
          onSaved={() => turn('on')}
          onClose={() => setEditing(false)}
        />
      )}
    </section>
  );
}

function notWatched({ installed, isPossible }: ServerWatch): string {
  if (!installed)
    return isPossible
      ? 'Hallvi checks from this computer, so nobody hears of an outage while it sleeps.'
      : 'Hallvi checks from this computer. A server can watch only a release that Hallvi has deployed there.';
  const outside = 'DNS and the way to the server, which only this computer checks.';
  return installed.heartbeatHost ? outside : `${outside} A dead server cannot speak: add a heartbeat under Addresses.`;
}

function EditAlerts({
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
