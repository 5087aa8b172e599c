import './overview.css';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { checkRoutes } from '../../controller/contract/routes/checks.ts';
import type { ChartSpan } from '../../controller/contract/watching.ts';
import { useRead } from '../api/useRead.ts';
import { serverName } from '../application/server-name.ts';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { WebLink } from '../components/WebLink.tsx';
import { isPreview } from '../projects/members.ts';
import { Services } from '../services/Services.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { TrafficSummary } from '../traffic/TrafficSummary.tsx';
import { Charts } from './Charts.tsx';
import { ChecksPanel } from './ChecksPanel.tsx';
import { OpenIncident, PastIncidents } from './Incidents.tsx';
import { Records } from './Records.tsx';

export function OverviewScreen({ application }: ApplicationProps): ReactNode {
  const { id, address, host, isReleased } = application;
  const [span, setSpan] = useState<ChartSpan>('24h');
  const { answer: health, problem } = useRead(checkRoutes.health, { applicationId: id, query: { span } });
  const incidents = health?.incidents ?? [];
  const lead = (
    <>
      {address ? <WebLink url={address} /> : 'No address yet'} · {serverName(host)}
    </>
  );
  return (
    <Page title="Overview" lead={lead} wide>
      <Problem text={problem} />
      {incidents.map((incident) => !incident.endedAt && <OpenIncident key={incident.id} incident={incident} />)}
      {health && !isPreview(application) && <ChecksPanel application={application} health={health} />}
      {isReleased && !isPreview(application) && <AlertsNotice application={application} />}
      {isReleased && <Services application={application} />}
      {health?.watched && (
        <Charts history={health.history} span={span} onSpan={setSpan}>
          {/* Traffic is counted by the hour. */}
          {span !== '1h' && <TrafficSummary applicationId={id} range={span} marks={health.history.releases} />}
        </Charts>
      )}
      <PastIncidents incidents={incidents.filter(({ endedAt }) => endedAt)} />
      <Records application={application} />
    </Page>
  );
}

/** Shown only if an outage could go unheard. */
function AlertsNotice({ application: { id } }: ApplicationProps): ReactNode {
  const { answer } = useRead(checkRoutes.serverWatch, { applicationId: id });
  if (!answer?.isPossible || (answer.installed && !answer.problem)) return null;
  return (
    <p className={answer.problem ? 'panel waiting' : 'soft'}>
      {answer.problem ?? 'Nobody hears of an outage while this computer is off.'}{' '}
      <Link href={`/applications/${id}/settings/alerts`}>{answer.problem ? 'See alerts' : 'Set up alerts'}</Link>
    </p>
  );
}
