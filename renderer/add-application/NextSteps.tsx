import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { ConditionStatus } from '../components/Status.tsx';
import { WebLink } from '../components/WebLink.tsx';
import type { StepProps } from './steps.ts';

export function NextSteps({ application: { id, name, address, condition, host } }: StepProps): ReactNode {
  const own = `/applications/${id}`;
  const onServer = host?.kind === 'ssh';
  const next = [
    {
      title: 'A domain',
      text: 'Put it on the internet, with HTTPS.',
      action: 'Add a domain',
      path: `${own}/settings/domains`,
      applies: onServer,
    },
    {
      title: 'Backups',
      text: 'Have its data copied on a schedule, and the copies tested.',
      action: 'Plan backups',
      path: `${own}/backups`,
    },
    {
      title: 'Alerts',
      text: 'Hear of an outage, also while this computer is off.',
      action: 'Set up alerts',
      path: `${own}/settings/alerts`,
      applies: onServer,
    },
    {
      title: 'A coding agent',
      text: 'Let it deploy and read logs, with you approving.',
      action: 'Connect an agent',
      path: '/settings/agents',
    },
  ].filter(({ applies = true }) => applies);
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
        {next.map(({ title, text, action, path }) => (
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
