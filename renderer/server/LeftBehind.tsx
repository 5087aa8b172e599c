import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { serverRoutes } from '../../controller/contract/routes/servers.ts';
import { isIdleRental } from '../../controller/contract/servers.ts';
import { leftSiteLabel } from '../../controller/contract/sites.ts';
import { useRead } from '../api/useRead.ts';
import { Status } from '../components/Status.tsx';

/** Says what is still public or still billed, though no application uses it. */
export function LeftBehind(): ReactNode {
  const { answer } = useRead(serverRoutes.list);
  if (!answer) return null;
  const { servers, leftSites, leftCosts } = answer;
  const names = (label: string, things: string[]) => things.length > 0 && `${label}: ${things.join(', ')}.`;
  const billed = [...servers.filter(isIdleRental).flatMap(({ costs }) => costs), ...leftCosts];
  const lines = [
    names('Still public', leftSites.map(leftSiteLabel)),
    names(
      'Still billed',
      billed.map(({ description }) => description),
    ),
  ].filter(Boolean);
  if (lines.length === 0) return null;
  return (
    <section className="panel waiting row" aria-label="Left behind">
      <div className="grow">
        <Status tone="warning">No application uses these</Status>
        <p>{lines.join(' ')}</p>
      </div>
      <Link href="/servers" className="button">
        See servers
      </Link>
    </section>
  );
}
