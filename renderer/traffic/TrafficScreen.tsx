import './traffic.css';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { splitProgramText } from '../../controller/contract/program-text.ts';
import { releaseRoutes } from '../../controller/contract/routes/releases.ts';
import { trafficRoutes } from '../../controller/contract/routes/traffic.ts';
import type { TrafficFigures, TrafficHistory, TrafficItem, TrafficRange } from '../../controller/contract/traffic.ts';
import { useRead } from '../api/useRead.ts';
import { SpanButtons } from '../charts/SpanButtons.tsx';
import { Empty } from '../components/Empty.tsx';
import { Moment } from '../components/Moment.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { formatCount, formatP95, RequestsChart, ResponseTimeChart } from './TrafficCharts.tsx';
import { useTraffic } from './useTraffic.ts';

const figures: Record<string, (of: TrafficFigures) => string> = {
  Requests: ({ requests }) => formatCount(requests),
  'Page views': ({ views }) => formatCount(views),
  'Errors (5xx)': ({ errors }) => formatCount(errors),
  'From bots': ({ bots }) => formatCount(bots),
  p95: formatP95,
};

export function TrafficScreen({ application: { id } }: ApplicationProps): ReactNode {
  const [range, setRange] = useState<TrafficRange>('24h');
  const { answer: history, problem } = useTraffic(id, range);
  const deployments = useRead(releaseRoutes.deployments, { applicationId: id });
  const servers = useRead(trafficRoutes.byServer, { applicationId: id }).answer?.servers ?? [];
  const marks = deployments.answer?.history.flatMap(({ status, kind, release, finishedAt }) =>
    status === 'live' && kind !== 'restart' && finishedAt ? { at: finishedAt, label: `Release ${release}` } : [],
  );
  const deploy = (
    <Link href={`/applications/${id}/deployments`} className="button">
      Go to Deployments
    </Link>
  );

  return (
    <Page title="Traffic" lead="Totals from the proxy’s log. No address or query string is kept." wide>
      <Problem text={problem} />
      {history && !history.collection.storedFrom && (
        <Empty title="No traffic has been counted" action={history.collection.state === 'off' && deploy}>
          {splitProgramText(history.collection.detail ?? 'Hallvi is reading the log.').sentences}
        </Empty>
      )}
      {history?.collection.storedFrom && (
        <>
          <div className="traffic-head row">
            <SpanButtons spans={['24h', '7d', '30d']} chosen={range} onChoose={setRange} />
            <CollectionStatus history={history} />
          </div>
          {history.collection.detail && <Problem text={history.collection.detail} />}
          <dl className="traffic-figures panel">
            {Object.entries(figures).map(([name, format]) => (
              <div key={name}>
                <dt className="soft">{name}</dt>
                <dd className="traffic-figure">{format(history.totals)}</dd>
                {history.previous && <dd className="soft small">{format(history.previous)} before</dd>}
              </div>
            ))}
          </dl>
          <div className="traffic-charts">
            <RequestsChart history={history} marks={marks} />
            <ResponseTimeChart history={history} marks={marks} />
          </div>
          {history.coverage.gaps.map(({ from, to, why }) => (
            <p key={from} className="soft small">
              Not counted from <Moment at={from} /> to <Moment at={to} />. {why}
            </p>
          ))}
          <div className="charts">
            <TopList title="Top pages" items={history.pages} />
            <TopList title="Failing paths" items={history.errors} />
            <TopList title="Bots" items={history.bots} />
            {servers.length > 0 && (
              <TopList
                title="Latest requests by server"
                items={servers.map(({ server, requests, errors }) => ({
                  key: errors > 0 ? `${server}, where ${formatCount(errors)} failed` : server,
                  count: requests,
                }))}
              />
            )}
          </div>
          {history.partialLists && (
            <p className="soft small">Rare entries were dropped from these lists. The totals above are exact.</p>
          )}
        </>
      )}
    </Page>
  );
}

function CollectionStatus({ history: { collection, coverage } }: { history: TrafficHistory }): ReactNode {
  if (collection.state === 'catching-up') return <Status tone="busy">Catching up</Status>;
  return (
    <span className="soft small">
      {coverage.to ? (
        <>
          Counted up to <Moment at={coverage.to} />
        </>
      ) : (
        'None of this time was counted'
      )}
    </span>
  );
}

function TopList({ title, items }: { title: string; items: Pick<TrafficItem, 'key' | 'count'>[] }): ReactNode {
  return (
    <section className="traffic-list panel" aria-label={title}>
      <h2>{title}</h2>
      {items.length === 0 && <p className="soft">None</p>}
      <ol>
        {items.map(({ key, count }) => (
          <li key={key} className="row">
            <bdi className="grow clip" title={key}>
              {key}
            </bdi>
            {formatCount(count)}
          </li>
        ))}
      </ol>
    </section>
  );
}
