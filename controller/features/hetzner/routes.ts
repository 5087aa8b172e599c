import { hetznerRoutes } from '../../contract/routes/hetzner.ts';
import { answerCards } from '../../operator/cards.ts';
import { markConnection, openConnection } from '../../providers/connections.ts';
import { listOffers } from '../../providers/hetzner/prices.ts';
import { deleteCosts, setAllowance, spendingOf } from '../../store/costs.ts';
import { applicationOf, handle } from '../feature.ts';

export const handlers = [
  handle(hetznerRoutes.offers, async ({ signal }, backend) => ({
    offers: await listOffers(openConnection(backend, markConnection(backend.store, 'hetzner'), signal)),
  })),
  handle(hetznerRoutes.chooseRental, async (request, backend) => {
    const { serverType, location } = await request.body();
    const answer = `The owner chose to rent a ${serverType} in ${location} from Hetzner. Call rent_server.`;
    backend.store.write(() =>
      answerCards(backend.store, backend.operator, applicationOf(request, backend).id, { kind: 'host' }, answer),
    );
  }),
  handle(hetznerRoutes.spending, (request, backend) => spendingOf(backend.store, applicationOf(request, backend).id)),
  handle(hetznerRoutes.setAllowance, async (request, backend) =>
    setAllowance(backend.store, applicationOf(request, backend).id, (await request.body()).allowance),
  ),
  handle(hetznerRoutes.forgetCost, ({ params }, { store }) => deleteCosts(store, params.resource)),
];
