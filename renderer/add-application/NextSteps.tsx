import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { ConditionStatus } from '../components/Status.tsx';
import { WebLink } from '../components/WebLink.tsx';
import type { StepProps } from './steps.ts';

export function NextSteps({ application: { id, name, address, condition } }: StepProps): ReactNode {
  const own = `/applications/${id}`;
  const next = [
    ['A domain', 'Put it on the internet, with HTTPS.', 'Add a domain', `${own}/settings/domains`],
    ['Backups', 'The server copies its data on a schedule, and tests the copies.', 'Plan backups', `${own}/backups`],
    ['Alerts', 'Hear of an outage, also while this computer is off.', 'Set up alerts', `${own}/settings/alerts`],
    ['A coding agent', 'Let it deploy and read logs, with you approving.', 'Connect an agent', '/settings/agents'],
  ] as const;
  return (
    <>
      <section className="panel row wraps" aria-label="Deployed">
        <div className="grow">
          <h2>{name} is deployed</h2>
          {address && (
            <p>
              <WebLink url={address} />
              {address.startsWith('http://127.0.0.1:') && <span className="soft"> opens on this computer only</span>}
            </p>
          )}
        </div>
        <ConditionStatus condition={condition} />
      </section>
      <ul className="list">
        {next.map(([title, text, action, path]) => (
          <li key={title} className="row wraps">
            <div className="grow">
              <h2>{title}</h2>
              <p className="soft">{text}</p>
            </div>
            <Link href={path} className="button">
              {action}
            </Link>
          </li>
        ))}
      </ul>
      <div>
        <Link href={`${own}/overview`} className="button primary">
          Open {name}
        </Link>
      </div>
    </>
  );
}
