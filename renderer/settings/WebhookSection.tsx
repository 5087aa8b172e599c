import { type ReactNode, useState } from 'react';
import { checkRoutes } from '../../controller/contract/routes/checks.ts';
import { type Webhook, type WebhookFormat, webhookFormats } from '../../controller/contract/watching.ts';
import { call } from '../api/call.ts';
import { useRead } from '../api/useRead.ts';
import { Choices } from '../components/Choices.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';

export function WebhookSection(): ReactNode {
  const { answer, problem } = useRead(checkRoutes.webhook);
  return (
    <Page
      title="Webhook"
      lead="Hear of outages, recoveries and waiting approvals away from this computer. No command text is sent, and nothing can be approved from there."
    >
      <Problem text={problem} />
      {answer && (answer.webhook ? <Connected {...answer.webhook} /> : <Connect />)}
    </Page>
  );
}

function Connected({ format, host, problem }: Webhook): ReactNode {
  return (
    <section className="panel">
      <Form submit="Remove" danger onSubmit={() => call(checkRoutes.removeWebhook)}>
        <h2>
          Notifications go to {webhookFormats[format]} at {host}
        </h2>
        <Problem text={problem && `The last message was not delivered: ${problem}`} />
      </Form>
    </section>
  );
}

function Connect(): ReactNode {
  const [url, setUrl] = useState('');
  const [chosen, choose] = useState<WebhookFormat | null>(null);
  const format =
    chosen ?? (/\/\/hooks\.slack\./.test(url) ? 'slack' : /discord(app)?\.com\//.test(url) ? 'discord' : 'ntfy');
  return (
    <Form submit="Send a test and save" onSubmit={() => call(checkRoutes.saveWebhook, { body: { url, format } })}>
      <Field
        label="Webhook address"
        hint="An ntfy topic’s address, or an incoming webhook. It is kept as a secret."
        type="password"
        value={url}
        onChange={setUrl}
      />
      <Choices label="Kind" options={webhookFormats} value={format} onChange={choose} />
    </Form>
  );
}
