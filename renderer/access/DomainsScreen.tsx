import './access.css';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { endpointName } from '../../controller/contract/releases.ts';
import { domainRoutes } from '../../controller/contract/routes/domains.ts';
import { type Domain, describeTarget, domainLabel, domainUrl } from '../../controller/contract/sites.ts';
import { useRead } from '../api/useRead.ts';
import { useSend } from '../api/useSend.ts';
import { ConfirmButton } from '../components/Confirm.tsx';
import { Age } from '../components/Moment.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';
import { WebLink } from '../components/WebLink.tsx';
import { LeftSites } from '../server/LeftSites.tsx';
import { ServerChecks } from '../server/ServerChecks.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { DomainForm } from './DomainForm.tsx';
import { Ports } from './Ports.tsx';
import { SiteSettings } from './SiteSettings.tsx';

export function DomainsScreen({ application }: ApplicationProps): ReactNode {
  const { id, host } = application;
  const path = `/applications/${id}`;
  const send = useSend(application);
  const { answer, problem } = useRead(domainRoutes.access, { applicationId: id });
  const action = useAction();
  const onServer = host?.kind === 'ssh';

  return (
    <Page
      wide
      title="Domains"
      lead="Every address and port, and who can reach it."
      actions={
        <>
          {answer && answer.domains.length > 0 && (
            <ConfirmButton
              label="Make private"
              className="button"
              title="Take it off the internet?"
              onConfirm={() => send('make_private', {})}
            >
              <p>
                Visitors will no longer reach it at {answer.site.domains.map(domainLabel).join(', ')}. It keeps running,
                at its private link.
              </p>
            </ConfirmButton>
          )}
          {onServer && (
            <button
              type="button"
              className="button"
              disabled={action.busy}
              onClick={() => action.run(() => send('public_check', {}))}
            >
              Check from outside
            </button>
          )}
        </>
      }
    >
      <Problem text={problem ?? action.problem} />
      {answer && (
        <>
          <LeftSites sites={answer.leftSites} />
          <section className="stack" aria-label="Addresses">
            <h2>Addresses</h2>
            <ul className="list">
              {answer.site.domains.map((domain) => (
                <Address key={domainLabel(domain)} url={domainUrl(domain)} who={whoReaches(domain, answer.site.user)}>
                  <ConfirmButton
                    label="Remove"
                    className="button quiet small"
                    aria-label={`Remove ${domainLabel(domain)}`}
                    title={`Remove ${domainLabel(domain)}?`}
                    onConfirm={() => send('remove_domain', { domain: domainLabel(domain) })}
                  >
                    <p>Visitors will no longer reach the application at this address. Its DNS record stays.</p>
                  </ConfirmButton>
                </Address>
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
            {host?.kind === 'local' && (
              <p className="soft">A domain needs a server, and this application runs on this computer.</p>
            )}
            {onServer && answer.privateLink && <DomainForm access={answer} address={host.address} send={send} />}
          </section>
          {onServer && answer.privateLink && <SiteSettings applicationId={id} site={answer.site} send={send} />}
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

function whoReaches(domain: Domain, user: string | null): string {
  const who = user && !domain.redirect ? 'Anyone with the password' : 'Anyone on the internet';
  return domain.endpoint || domain.redirect || domain.stripPath ? `${who}. It ${describeTarget(domain)}` : who;
}

function Address({ url, who, children }: { url: string; who: string; children?: ReactNode }): ReactNode {
  return (
    <li className="row wraps">
      <span className="grow clip">
        <WebLink url={url} />
      </span>
      <span>{who}</span>
      {children}
    </li>
  );
}
