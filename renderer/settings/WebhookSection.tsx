import type { ReactNode } from 'react';
import { checkRoutes } from '../../controller/contract/routes/checks.ts';
import { type Webhook, webhookFormats } from '../../controller/contract/watching.ts';
import { call } from '../api/call.ts';
import { useRead } from '../api/useRead.ts';
import { ConfirmButton } from '../components/Confirm.tsx';
import { Form } from '../components/Form.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { useWebhookFields } from './WebhookFields.tsx';

export function WebhookSection(): ReactNode {
  const { answer, problem } = useRead(checkRoutes.webhook);
  return (
    <Page
      title="Webhook"
      lead="Hear of outages, recoveries and waiting approvals away from this computer. No command text is sent. To be told while this computer is off, have each application’s server watch it, in that application’s Settings, under Alerts."
    >
      <Problem text={problem} />
      {answer && (answer.webhook ? <Connected {...answer.webhook} /> : <Connect />)}
    </Page>
  );
}

function Connected({ format, host, problem }: Webhook): ReactNode {
  return (
    <section className="panel row">
      <div className="grow stack">
        <h2>
          Notifications go to {webhookFormats[format]} at {host}
        </h2>
        <Problem text={problem && `The last message was not delivered: ${problem}`} />
      </div>
      <ConfirmButton label="Remove" title="Remove the webhook?" onConfirm={() => call(checkRoutes.removeWebhook)}>
        <p>Hallvi forgets its address, and sends no more notifications to {host}.</p>
      </ConfirmButton>
    </section>
  );
}

function Connect(): ReactNode {
  const { webhook, fields } = useWebhookFields();
  return (
    <Form submit="Send a test and save" onSubmit={() => call(checkRoutes.saveWebhook, { body: webhook })}>
      {fields}
    </Form>
  );
}
