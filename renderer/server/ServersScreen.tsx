import './server.css';
import { type ReactNode, useState } from 'react';
import { type Cost, money } from '../../controller/contract/connections.ts';
import { serverRoutes } from '../../controller/contract/routes/servers.ts';
import type { ServerList } from '../../controller/contract/servers.ts';
import { useRead } from '../api/useRead.ts';
import { Empty } from '../components/Empty.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { AddServerDialog } from './AddServerDialog.tsx';
import { LeftCosts } from './LeftCosts.tsx';
import { LeftSites } from './LeftSites.tsx';
import { ServerCard } from './ServerCard.tsx';

export function ServersScreen(): ReactNode {
  const { answer, problem } = useRead(serverRoutes.list);
  const [adding, setAdding] = useState(false);
  const add = (
    <button type="button" className="button" onClick={() => setAdding(true)}>
      Add a server…
    </button>
  );
  const servers = answer?.servers ?? [];
  const firsts = servers.filter(({ id, clusterOf = id }) => clusterOf === id);
  return (
    <Page wide title="Servers" lead={answer && leadOf(answer)} actions={add}>
      {adding && <AddServerDialog onClose={() => setAdding(false)} />}
      <Problem text={problem} />
      {answer?.servers.length === 0 && (
        <Empty title="No servers yet">
          Add one that you reach over SSH, or choose or rent one when you add an application.
        </Empty>
      )}
      {firsts.map((first) => (
        <ul key={first.id} className="list">
          {[first, ...servers.filter((each) => each !== first && each.clusterOf === first.id)].map((server) => (
            <ServerCard key={server.id} server={server} primary={server.clusterOf ? first : undefined} />
          ))}
        </ul>
      ))}
      {answer && <LeftSites sites={answer.leftSites} />}
      {answer && <LeftCosts costs={answer.leftCosts} />}
    </Page>
  );
}

function leadOf({ servers, leftCosts }: ServerList): string {
  const costs: Cost[] = [...servers.flatMap((server) => server.costs), ...leftCosts];
  // One rented machine can be stored twice, as for two users.
  const prices = [...new Map(costs.map(({ resource, price }) => [resource, price])).values()];
  const sums = new Map<string, number>();
  for (const price of prices) if (price) sums.set(price.currency, (sums.get(price.currency) ?? 0) + price.amount);
  const totals = Array.from(sums, ([currency, amount]) => money({ currency, amount }));
  return totals.length > 0
    ? `What Hallvi rented costs ${prices.includes(null) ? 'more than ' : ''}${totals.join(' and ')} a month.`
    : 'A server stays here when its applications move or are removed.';
}
