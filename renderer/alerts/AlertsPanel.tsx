import { type ReactNode, useState } from 'react';
import { checkRoutes } from '../../controller/contract/routes/checks.ts';
import { type ServerWatch, webhookFormats } from '../../controller/contract/watching.ts';
import { useRead } from '../api/useRead.ts';
import { Age } from '../components/Moment.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { useCommand } from '../conversation/useCommand.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { EditAlerts } from './EditAlerts.tsx';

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
