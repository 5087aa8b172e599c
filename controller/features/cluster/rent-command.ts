import { type Cost, rentalInput } from '../../contract/connections.ts';
import type { CallPreview } from '../../contract/owner.ts';
import { messageOf, Refusal } from '../../contract/refusal.ts';
import { HostFailure } from '../../hosts/host.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import {
  type CallContext,
  type CallEnd,
  type CommandContext,
  gatedCommand,
  type PreparedCall,
} from '../../operator/command.ts';
import { asksUnlessBypass } from '../../operator/gate.ts';
import { LostReply } from '../../providers/api.ts';
import { markConnection } from '../../providers/connections.ts';
import { listLocations } from '../../providers/hetzner/networks.ts';
import { addressOf, findServer, type Order, type RentedServer, serverName } from '../../providers/hetzner/rental.ts';
import { installDockerScript } from '../../runtime/compose/install.ts';
import { clusterOf } from '../../store/clusters.ts';
import { spendingOf } from '../../store/costs.ts';
import { getServer, keepServer, listServers, type Server, saveServer } from '../../store/servers.ts';
import { apiFor } from '../connections/provider-call.ts';
import {
  confirmRental,
  describeRented,
  placeOrder,
  planOrder,
  type Rental,
  setUpDocker,
  signIn,
  signInStep,
} from '../hetzner/new-server.ts';
import { describeJoined } from './add-command.ts';
import {
  addressElsewhere,
  hetznerIdOf,
  joinAtHetzner,
  type NetworkPlan,
  planNetwork,
  readRented,
  refuseOtherZone,
} from './hetzner-network.ts';
import { inspectPair } from './join.ts';
import { previewJoinAtHetzner } from './join-preview.ts';
import { nameOf } from './places.ts';
import { findStored, nextRental, rentalWith } from './rentals.ts';
import { ownServer, progressOf } from './work.ts';

interface Plan extends NetworkPlan {
  primaryId: string;
  rentalId: string;
  name: string;
  /** Absent for a server that an earlier call rented and did not finish. */
  purchase?: { order: Order; cost: Cost };
}

const howToFinish = 'Send the same request again to finish it, which rents no second server.';

export const rentForCluster = gatedCommand({
  name: 'rent_for_cluster',
  description:
    'Rent a further server from Hetzner and join it to the application’s own, which must be rented there too. The location defaults to that one’s. After a failure or an unknown result, call it again to finish the same server.',
  rules: asksUnlessBypass('It adds a rented server, and the servers will be able to control each other.'),
  slash: {
    words: '/cluster add --rent',
    help: 'Rent a Hetzner server, and join it to this application’s',
    parse(rest) {
      const [serverType, location, more] = rest.split(/\s+/);
      return serverType && !more ? { serverType, location } : undefined;
    },
    usage: 'Write a Hetzner server type, and a location if you like, as in: /cluster add --rent cx23 fsn1',
    argument: ({ serverType, location = '' }) => `${serverType} ${location}`,
  },
  printsProgress: true,
  input: rentalInput.partial({ location: true }),

  async prepare({ serverType, location }, context): Promise<PreparedCall<Plan>> {
    const primary = ownServer(context);
    const { api, connection, own, pair } = await examine(primary, context);
    const { id: rentalId, rented } = await nextRental(api, context);
    const network = await planNetwork(pair, { connection, own }, context);
    const name = rented?.name ?? serverName({ id: rentalId, name: context.application.name });
    const plan: Plan = { ...network, primaryId: primary.id, rentalId, name };
    const label = rented ? `root@${addressOf(rented)}:22` : 'a new server at Hetzner';
    const preview = withSetUp(previewJoinAtHetzner({ ...pair, name, label }, network), name);
    if (rented) return { plan, preview: { ...preview, intent: `Finish joining ${name}, which is rented already` } };

    const wanted = (await listLocations(api)).find((each) => each.name === location);
    if (wanted) refuseOtherZone(primary, own.location, 'the new server would be', wanted);
    const { order, cost, architecture, price, steps, risks } = await planOrder(api, {
      name,
      serverType,
      location: location ?? own.location.name,
    });
    if (architecture !== own.server_type.architecture)
      throw new Refusal(
        409,
        `A ${serverType} has an ${architecture} processor, and ${nameOf(primary)} an ${own.server_type.architecture} one, so it could not run the images that are built there. Choose an ${own.server_type.architecture} type.`,
      );
    return {
      plan: { ...plan, purchase: { order, cost } },
      cost,
      preview: {
        ...preview,
        intent: `Rent a ${serverType} server from Hetzner, ${price}, and join it to the cluster of ${nameOf(primary)}`,
        steps: [...steps, ...(preview.steps ?? [])],
        risks: [...risks, ...preview.risks],
      },
    };
  },

  async run(plan, context) {
    try {
      return await rentAndJoin(plan, context);
    } catch (error) {
      context.quit.throwIfAborted();
      if (!(error instanceof Refusal || error instanceof HostFailure || context.stop.aborted)) throw error;
      const status = context.stop.aborted || error instanceof LostReply ? 'interrupted' : 'failed';
      const cause = context.stop.aborted ? 'The owner pressed Stop.' : messageOf(error);
      return { status, summary: `${cause} ${describeUnfinished(plan, context)}` };
    }
  },

  async resume(plan, context) {
    const joined = clusterOf(context.store, plan.primaryId).find(({ name }) => name === plan.name);
    return joined
      ? { status: 'succeeded', summary: describeJoined(context, joined) }
      : { status: 'interrupted', summary: `This call was interrupted. ${describeUnfinished(plan, context)}` };
  },
});

/** Refuses what would keep any new server out, before the approval and again before the order. */
async function examine(primary: Server, context: CommandContext) {
  if (!hetznerIdOf(primary))
    throw new Refusal(
      409,
      `${nameOf(primary)} was not rented from Hetzner through Hallvi, so a server rented there would share no private network with it. Get one on its network, add that on the Servers screen, and send /cluster add with its name.`,
    );
  const connection = markConnection(context.store, 'hetzner');
  const api = apiFor(context, connection);
  // There is no other server yet, so this one stands for both.
  const [own, pair] = await Promise.all([readRented(api, primary), inspectPair(context, primary, primary)]);
  const elsewhere = addressElsewhere(pair.primary, own);
  if (elsewhere)
    throw new Refusal(
      409,
      `${nameOf(primary)} has ${elsewhere} as its private address, which is on no Hetzner network, so a new server could not reach it. ${pair.primary.facts.advertised ? 'Put a server on that network, and send /cluster add with its name.' : 'Clear that address on the Servers screen.'}`,
    );
  return { api, connection, own, pair };
}

function withSetUp(preview: CallPreview, name: string): CallPreview {
  return {
    ...preview,
    steps: [signInStep, `Store it as the server ${name}, and install Docker and Compose`, ...(preview.steps ?? [])],
    command: `### On ${name}\n${installDockerScript('root')}\n\n${preview.command}`,
  };
}

async function rentAndJoin(plan: Plan, context: CallContext): Promise<CallEnd> {
  const { connection, purchase, name } = plan;
  const [primary, rental] = [getServer(context.store, plan.primaryId), rentalWith(plan.rentalId, context)];
  const progress = progressOf(context);
  const api = apiFor(context, connection);
  await examine(primary, context);

  let rented = await findServer(api, rental.label);
  if (!rented) {
    if (!purchase)
      return {
        status: 'failed',
        summary: `Nothing ran. Hetzner no longer has ${name}. Send the request again to rent another.`,
      };
    progress.say(`Ordering ${name}`);
    rented = await placeOrder({ connection, ...purchase }, rental, context);
  }
  confirmRental(rented, rental, context);
  progress.say(`${describeRented(rented)}\nWaiting for it to start`);
  const server = findStored(context.store, rented) ?? (await signInAndStore(rented, rental, context));

  progress.say('Installing Docker');
  const docker = await setUpDocker(
    server.host,
    `${describeRented(rented)}\nInstalling Docker on ${hostLabel(server.host)}\n`,
    context,
  );
  if (docker.status !== 'succeeded')
    return { ...docker, summary: `Docker was not installed. ${docker.summary} ${describeUnfinished(plan, context)}` };
  await joinAtHetzner(plan, primary, server, context, progress);
  return { status: 'succeeded', summary: `${describeRented(rented)} ${describeJoined(context, server)}` };
}

async function signInAndStore(rented: RentedServer, rental: Rental, context: CallContext): Promise<Server> {
  const { store } = context;
  const host = await signIn(rented, rental, context);
  return store.write(() => {
    const isTaken = listServers(store).some(({ name }) => name === rented.name);
    const server = { ...keepServer(store, host), name: isTaken ? `${rented.name}-${rented.id}` : rented.name };
    saveServer(store, server);
    return server;
  });
}

/** A cost is counted from just before its order until Hetzner refuses that, so the costs say whether anything is billed. */
function describeUnfinished({ name, purchase }: Plan, { store, application }: CommandContext): string {
  const counted = spendingOf(store, application.id).costs.findLast(
    ({ description }) => description === `server ${name}`,
  );
  if (purchase && !counted) return 'Nothing was rented.';
  return counted?.resource.startsWith('servers/')
    ? `${name} is rented and billed, but not ready. ${howToFinish}`
    : `${name} may be rented and billed, but is not ready. ${howToFinish}`;
}
