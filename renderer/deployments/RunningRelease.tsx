import { Fragment, type ReactNode } from 'react';
import { type DeploymentItem, type Deployments, endpointName } from '../../controller/contract/releases.ts';
import { Age } from '../components/Moment.tsx';
import { Problem } from '../components/Problem.tsx';
import { WebLink } from '../components/WebLink.tsx';

interface RunningReleaseProps {
  deployment: DeploymentItem;
  link: Deployments['link'];
  endpoints: Deployments['endpoints'];
  /** Buttons. */
  children: ReactNode;
}

export function RunningRelease({ deployment, link, endpoints, children }: RunningReleaseProps): ReactNode {
  const { release, commit, branch, source, fromCheckout, subject, startedAt, finishedAt } = deployment;
  return (
    <section className="panel stack" aria-label="Running release">
      <div className="row">
        <h2 className="grow clip">
          Release {release}: {subject}
        </h2>
        {children}
      </div>
      <dl className="facts">
        <dt>{source ? 'Version' : 'Commit'}</dt>
        <dd>
          <code>{commit}</code>
          {branch && ` on ${branch}`}
          {fromCheckout && <span className="soft"> was deployed from a checkout, before it was pushed</span>}
        </dd>
        <dt>Released</dt>
        <dd>
          <Age at={finishedAt ?? startedAt} />
        </dd>
        {link && (
          <>
            <dt>Private link</dt>
            <dd>
              <WebLink url={link.url} /> <span className="soft">opens on this computer only</span>
            </dd>
          </>
        )}
        {endpoints.map((endpoint) => (
          <Fragment key={endpoint.url}>
            <dt>{endpointName(endpoint)}</dt>
            <dd>
              <WebLink url={endpoint.url} />
            </dd>
          </Fragment>
        ))}
      </dl>
      <Problem text={[link, ...endpoints].find((each) => each?.problem)?.problem} />
    </section>
  );
}
