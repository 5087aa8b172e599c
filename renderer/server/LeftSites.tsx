import { type ReactNode, useState } from 'react';
import { serverRoutes } from '../../controller/contract/routes/servers.ts';
import { type LeftSite, leftSiteLabel } from '../../controller/contract/sites.ts';
import { call } from '../api/call.ts';
import { Confirm } from '../components/Confirm.tsx';
import { Status } from '../components/Status.tsx';

export function LeftSites({ sites }: { sites: LeftSite[] }): ReactNode {
  const [chosen, choose] = useState<LeftSite | null>(null);
  const [warning, warn] = useState<string>();
  if (sites.length === 0 && !warning) return null;
  return (
    <section className="stack" aria-label="Still public">
      <h2>Still public</h2>
      {warning && (
        <p className="panel waiting" role="status">
          {warning}
        </p>
      )}
      <ul className="list" hidden={sites.length === 0}>
        {sites.map((site) => (
          <li key={`${site.stack} ${site.server?.id}`} className="row wraps">
            <span className="grow">
              <Status tone="warning">{leftSiteLabel(site)}</Status>
              <p className="soft small">Left on {site.server?.label ?? 'a server that Hallvi no longer knows'}</p>
            </span>
            <button type="button" className="button" onClick={() => choose(site)}>
              {site.server ? 'Take down…' : 'Forget…'}
            </button>
          </li>
        ))}
      </ul>
      {chosen && <TakeDown site={chosen} onWarning={warn} onClose={() => choose(null)} />}
    </section>
  );
}

interface TakeDownProps {
  site: LeftSite;
  onWarning(text: string | undefined): void;
  onClose(): void;
}

function TakeDown({ site, onWarning, onClose }: TakeDownProps): ReactNode {
  const { stack, ports, server } = site;
  const effect = ports.length > 0 ? 'The containers that hold its ports are stopped.' : 'Its containers keep running.';
  const submit = () =>
    server
      ? call(serverRoutes.takeDown, { serverId: server.id, stack }).then(({ warning }) => onWarning(warning))
      : call(serverRoutes.forgetSite, { stack });
  return (
    <Confirm
      title={`${server ? 'Take down' : 'Forget'} ${leftSiteLabel(site)}`}
      submit={server ? 'Take it down' : 'Forget it'}
      onConfirm={submit}
      onClose={onClose}
    >
      <p>
        {server
          ? `${server.label} stops serving it at once. ${effect} Its data and its DNS records stay.`
          : 'It stays public. To take it down, connect its server to an application again.'}
      </p>
    </Confirm>
  );
}
