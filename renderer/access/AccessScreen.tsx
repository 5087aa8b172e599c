import { domainRoutes } from '../../controller/contract/routes/domains.ts';
import type { CommandInputs } from '../../controller/features/index.ts';
import { sendCommand } from '../api/send-command.ts';
import './access.css';
import { type ReactNode, useState } from 'react';
import { Link, useLocation } from 'wouter';
import { domainInput } from '../../controller/contract/domains.ts';
import { parseInput } from '../../controller/contract/inputs.ts';
import { endpointName } from '../../controller/contract/releases.ts';
import { useRead } from '../api/useRead.ts';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Age } from '../components/Moment.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';
import { WebLink } from '../components/WebLink.tsx';
import { ServerChecks } from '../server/ServerChecks.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { Ports } from './Ports.tsx';

export function AccessScreen({ application }: ApplicationProps): ReactNode {
  const { id, host } = application;
  const path = `/applications/${id}`;
  const [, navigate] = useLocation();
  const { answer, problem } = useRead(domainRoutes.access, { applicationId: id });
  const action = useAction();
  const onServer = host?.kind === 'ssh';

  async function send<Name extends keyof CommandInputs>(name: Name, input: CommandInputs[Name]): Promise<void> {
    await sendCommand(application, name, input);
    navigate(path);
  }
  const button = (label: string, name: 'make_private' | 'public_check') => (
    <button type="button" className="button" disabled={action.busy} onClick={() => action.run(() => send(name, {}))}>
      {label}
    </button>
  );

  return (
    <Page
      wide
      title="Access"
      lead="Every address and port, and who can reach it."
      actions={
        <>
          {answer && answer.domains.length > 0 && button('Make private', 'make_private')}
          {onServer && button('Check from outside', 'public_check')}
        </>
      }
    >
      <Problem text={problem ?? action.problem} />
      {answer && (
        <>
          <section className="stack" aria-label="Addresses">
            <h2>Addresses</h2>
            <ul className="list">
              {answer.domains.map((domain) => (
                <Address key={domain} url={`https://${domain}`} who="Anyone on the internet" />
              ))}
              {answer.privateLink ? (
                <Address
                  url={answer.privateLink}
                  who={`Only this computer${onServer ? ', over SSH while Hallvi runs' : ''}`}
                />
              ) : (
                <li className="soft">
                  None yet. The first <Link href={`${path}/deployments`}>release</Link> gets a private link.
                </li>
              )}
              {answer.endpoints.map((endpoint) => (
                <Address
                  key={endpoint.url}
                  url={endpoint.url}
                  who={`${endpointName(endpoint)}, only for this computer`}
                />
              ))}
            </ul>
            {onServer && answer.privateLink && (
              <PublishForm domains={answer.domains} address={host.address} send={send} />
            )}
          </section>
          {answer.check && (
            <section className="stack" aria-label="Public check">
              <div className="row">
                <h2 className="grow">Public check</h2>
                <span className="soft small">
                  From this computer, <Age at={answer.check.checkedAt} />
                </span>
              </div>
              <div className="public-check">
                <ServerChecks checks={answer.check.steps} failed="Wrong" />
              </div>
            </section>
          )}
          {onServer && <Ports applicationId={id} sshPort={host.port} check={answer.check} />}
        </>
      )}
    </Page>
  );
}

function Address({ url, who }: { url: string; who: string }): ReactNode {
  return (
    <li className="row wraps">
      <span className="grow clip">
        <WebLink url={url} />
      </span>
      <span>{who}</span>
    </li>
  );
}

function PublishForm({
  domains,
  address,
  send,
}: {
  domains: string[];
  address: string;
  send(name: 'publish', input: CommandInputs['publish']): Promise<void>;
}): ReactNode {
  const [typed, setTyped] = useState('');
  const publish = async () => send('publish', { domains: [...domains, parseInput(domainInput, typed)] });
  return (
    <Form submit="Publish" onSubmit={publish}>
      <Field
        label={domains.length > 0 ? 'Another domain' : 'Domain'}
        placeholder="app.example.com"
        hint={`Its DNS must point at the server, ${address}. Pi can set that up when you ask it to publish.`}
        required
        value={typed}
        onChange={setTyped}
      />
    </Form>
  );
}
