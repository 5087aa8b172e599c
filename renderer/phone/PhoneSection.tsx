import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { defaultPhonePort, type PhoneAccess } from '../../controller/contract/phone.ts';
import { phoneRoutes } from '../../controller/contract/routes/phone.ts';
import { call } from '../api/call.ts';
import { useOverview } from '../api/overview.ts';
import { isThroughTunnel } from '../api/session.ts';
import { useRead } from '../api/useRead.ts';
import { ConfirmButton } from '../components/Confirm.tsx';
import { CopyButton } from '../components/CopyButton.tsx';
import { Empty } from '../components/Empty.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';

export function PhoneSection(): ReactNode {
  const { answer, problem } = useRead(phoneRoutes.read);
  const { hasPassphrase } = useOverview();
  const access = answer?.access ?? null;
  return (
    <Page
      title="Phone"
      lead="Approve from your phone while this computer stays on. Hallvi opens a second port on 127.0.0.1 for an HTTPS tunnel of your own, such as Tailscale Serve. Agents cannot use it."
    >
      <Problem text={problem} />
      {access && <State {...access} />}
      {isThroughTunnel && <p className="soft">Change this on the computer that runs Hallvi.</p>}
      {answer &&
        !isThroughTunnel &&
        (hasPassphrase ? <AccessForm key={`${access?.host} ${access?.port}`} access={access} /> : <NoPassphrase />)}
    </Page>
  );
}

function State({ host, port, problem }: PhoneAccess): ReactNode {
  if (problem) return <Problem text={`Phone access did not start. ${problem}`} />;
  const address = `https://${host}`;
  const httpsPort = new URL(address).port;
  const command = `tailscale serve --bg ${httpsPort && `--https=${httpsPort} `}${port}`;
  return (
    <section className="panel stack" aria-label="Phone access">
      <h2>Phone access is on</h2>
      <dl className="facts">
        <dt>On your phone</dt>
        <dd>{address}</dd>
        <dt>Tunnel leads to</dt>
        <dd>http://127.0.0.1:{port}</dd>
      </dl>
      {!isThroughTunnel && (
        <div>
          <div className="row">
            <p className="grow soft">Hallvi does not run the tunnel. With Tailscale, start it like this:</p>
            <CopyButton label="Copy" text={command} />
          </div>
          <pre>{command}</pre>
        </div>
      )}
      <p className="soft">
        The <Link href="/settings/webhook">webhook</Link>’s message about an approval links to it.
      </p>
    </section>
  );
}

function AccessForm({ access }: { access: PhoneAccess | null }): ReactNode {
  const [host, setHost] = useState(access?.host ?? '');
  const [port, setPort] = useState(String(access?.port ?? defaultPhonePort));
  const turnOff = (
    <ConfirmButton
      label="Turn off"
      className="button"
      title="Turn off access from a phone?"
      onConfirm={() => call(phoneRoutes.turnOff)}
    >
      <p>
        Hallvi forgets the tunnel’s name and port, and signs out every phone. It can be turned on again only at this
        computer.
      </p>
    </ConfirmButton>
  );
  return (
    <Form
      submit={access?.problem ? 'Try again' : access ? 'Save' : 'Turn on'}
      onSubmit={() => call(phoneRoutes.turnOn, { body: { host, port: Number(port) } })}
      actions={access && turnOff}
    >
      <Field
        label="The tunnel’s host name"
        hint="Whoever can reach it and knows your passphrase can run commands on your servers. Keep it on a private network."
        placeholder="desk.example.ts.net"
        value={host}
        onChange={setHost}
      />
      <Field label="Port on this computer" inputMode="numeric" value={port} onChange={setPort} />
    </Form>
  );
}

function NoPassphrase(): ReactNode {
  const action = (
    <Link href="/settings/passphrase" className="button primary">
      Set a passphrase
    </Link>
  );
  return (
    <Empty title="No passphrase yet" action={action}>
      A phone signs in with it.
    </Empty>
  );
}
