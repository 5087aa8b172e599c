/** The steps from an offer to a server with Docker, whether it is for an application or for its cluster. */
import { type Cost, describeServer, money, type ServerOffer } from '../../contract/connections.ts';
import type { HostAddress, Risk, SshAddress } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import { cloudConfig, meetNewServer } from '../../hosts/first-boot.ts';
import { removeJob, runJob } from '../../hosts/job.ts';
import { fingerprintOf, type KeyPair, newKeyPair, ownKey } from '../../hosts/ssh/key-pairs.ts';
import type { CallContext, CallEnd, CommandContext } from '../../operator/command.ts';
import { describeJobEnd } from '../../operator/job-result.ts';
import type { Api } from '../../providers/api.ts';
import type { ConnectionMark } from '../../providers/connections.ts';
import { listOffers, priceOf, serverMonthly } from '../../providers/hetzner/prices.ts';
import { confirmEarlier, refuseIfPriceRose } from '../../providers/hetzner/purchase.ts';
import {
  addressOf,
  createServer,
  type Order,
  type RentalLabel,
  type RentedServer,
} from '../../providers/hetzner/rental.ts';
import { installDockerScript } from '../../runtime/compose/install.ts';
import { apiFor, costRisk } from '../connections/provider-call.ts';

/** What lets a later call finish a server that an earlier one ordered. */
export interface Rental {
  label: RentalLabel;
  /** Where the vault holds the server's first host key, from before the order until the rental is finished. */
  keyPlace: [scope: string, name: string];
}

const image = 'ubuntu-24.04';
const dockerSeconds = 1_200;

const describeOffer = (offer: ServerOffer) => `${offer.serverType} in ${offer.location}: ${describeServer(offer)}`;

export const offerLine = (offer: ServerOffer): string =>
  `${describeOffer(offer)}, ${offer.price ? `${money(offer.price)} a month` : 'price unknown'}`;

export const describeRented = (server: RentedServer): string =>
  `The server ${server.name} (id ${server.id}) is rented, at ${addressOf(server)}.`;

export const signInStep = 'Sign in as root under a host key made beforehand, then pin the server’s own';

/** An order, and what its approval says of it. */
export interface PlannedOrder {
  order: Order;
  cost: Cost;
  architecture: string;
  price: string;
  steps: string[];
  risks: Risk[];
}

export async function planOrder(api: Api, { name, serverType, location }: Omit<Order, 'image'>): Promise<PlannedOrder> {
  const offers = await listOffers(api);
  const offer = offers.find((each) => each.serverType === serverType && each.location === location);
  if (!offer) {
    const near = offers.filter((each) => each.serverType === serverType || each.location === location);
    const instead = (near.length > 0 ? near : offers).slice(0, 3).map(offerLine).join('; ');
    throw new Refusal(
      409,
      `Hetzner has no ${serverType} to rent in ${location} now. It offers ${instead || 'nothing'}.`,
    );
  }
  const cost = { resource: '', description: `server ${name}`, price: offer.price };
  return {
    order: { name, serverType, location, image },
    cost,
    architecture: offer.architecture,
    price: offer.price ? `for ${money(offer.price)} a month` : 'at an unknown price',
    steps: [
      'Add Hallvi’s SSH key to the project',
      `Create the firewall ${name}, which lets in ping and ports 22, 80 and 443`,
      `Rent ${name}, with ${image} and an IPv4 address.\n${describeOffer(offer)}`,
    ],
    risks: [costRisk(cost), { kind: 'opens-port', text: 'Ports 22, 80 and 443 are open to the internet.' }],
  };
}

const purchaseOf = ({ label: [, id] }: Rental, { store, application }: CommandContext) => ({
  store,
  applicationId: application.id,
  key: `rental-${id}`,
});

export function firstKey({ keyPlace }: Rental, { vault }: CommandContext): KeyPair | undefined {
  const kept = vault.get(...keyPlace);
  return kept === undefined ? undefined : JSON.parse(kept);
}

export async function placeOrder(
  { connection, order, cost }: { connection: ConnectionMark; order: Order; cost: Cost },
  rental: Rental,
  context: CallContext,
): Promise<RentedServer> {
  const { vault, stateDir } = context;
  const api = apiFor(context, connection);
  refuseIfPriceRose(cost, await priceOf(api, (list) => serverMonthly(list, order.serverType, order.location, true)));
  const hostKey = firstKey(rental, context) ?? (await newKeyPair(stateDir, 'ecdsa'));
  vault.put(...rental.keyPlace, JSON.stringify(hostKey));
  const { publicKey } = await ownKey(stateDir);
  const purchase = { ...purchaseOf(rental, context), cost };
  return createServer(api, order, { label: rental.label, publicKey, userData: cloudConfig(hostKey), purchase });
}

/** Puts the cost under the server's id, if the call that ordered it never learned that. */
export function confirmRental(server: RentedServer, rental: Rental, context: CommandContext): void {
  confirmEarlier(purchaseOf(rental, context), `servers/${server.id}`);
}

export async function signIn(server: RentedServer, rental: Rental, context: CallContext): Promise<SshAddress> {
  const { hosts, stateDir, stop, quit } = context;
  const first: SshAddress = {
    kind: 'ssh',
    address: addressOf(server),
    port: 22,
    user: 'root',
    identityFile: (await ownKey(stateDir)).identityFile,
    hostKeyFingerprint: fingerprintOf(firstKey(rental, context)?.publicKey ?? ''),
    provider: 'hetzner',
    serverId: String(server.id),
  };
  return meetNewServer(hosts, first, AbortSignal.any([stop, quit]));
}

/** Its output follows `progress`. */
export async function setUpDocker(host: HostAddress, progress: string, context: CallContext): Promise<CallEnd> {
  const job = { id: context.executionId, host: context.hosts.open(host), timeoutSeconds: dockerSeconds, asRoot: false };
  const onOutput: CallContext['onOutput'] = (read) =>
    context.onOutput(() => ({ ...read(), text: progress + read().text }));
  const end = await runJob(job, { command: installDockerScript('root'), secrets: {} }, { ...context, onOutput });
  // A rental is never resumed from its job, so nothing will need the job's folder.
  if (end.kind !== 'unknown') await removeJob(job, context.quit).catch(() => {});
  return describeJobEnd(end, dockerSeconds);
}
