import { z } from 'zod';
import { type Cost, describeServer, money, rentalInput, type ServerOffer } from '../../contract/connections.ts';
import type { CallPreview, SshAddress } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import { cloudConfig, meetNewServer } from '../../hosts/first-boot.ts';
import { HostFailure } from '../../hosts/host.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import { removeJob, runJob } from '../../hosts/job.ts';
import { fingerprintOf, type KeyPair, newKeyPair, ownKey } from '../../hosts/ssh/key-pairs.ts';
import { withdrawCards } from '../../operator/cards.ts';
import {
  type CallContext,
  type CallEnd,
  type CommandContext,
  gatedCommand,
  type PreparedCall,
} from '../../operator/command.ts';
import { ask } from '../../operator/fields.ts';
import { asksWithCause } from '../../operator/gate.ts';
import { describeJobEnd } from '../../operator/job-result.ts';
import { type ConnectionMark, markConnection } from '../../providers/connections.ts';
import { listOffers, priceOf, serverMonthly } from '../../providers/hetzner/prices.ts';
import { confirmEarlier, refuseIfDearer } from '../../providers/hetzner/purchase.ts';
import {
  addressOf,
  createServer,
  findServer,
  type Order,
  type RentedServer,
  serverName,
} from '../../providers/hetzner/rental.ts';
import { installDockerScript } from '../../runtime/compose/install.ts';
import { apiFor, costRisk, tokenName } from '../connections/provider-call.ts';
import { moveApplication } from '../servers/move.ts';

/** Either a new server, or one that an earlier call rented and did not finish. */
type Plan = { connection: ConnectionMark } & ({ order: Order; cost: Cost } | { rented: RentedServer });

const describeOffer = (offer: ServerOffer) => `${offer.serverType} in ${offer.location}: ${describeServer(offer)}`;

const offerLine = (offer: ServerOffer) =>
  `${describeOffer(offer)}, ${offer.price ? `${money(offer.price)} a month` : 'price unknown'}`;

export const listServerOffers = gatedCommand({
  name: 'list_server_offers',
  description: 'The servers that Hetzner can rent out now, cheapest first, with their monthly prices.',
  rules: asksWithCause,
  onlyReads: true,
  input: z.object({ ask }),
  prepare({ ask }, { store }) {
    const plan = markConnection(store, 'hetzner');
    const command = 'GET /server_types\nGET /pricing';
    const preview = {
      intent: 'List the servers that Hetzner offers',
      target: 'Hetzner Cloud: GET /server_types',
      command,
    };
    return { plan, ask: ask?.trim(), preview: { ...preview, details: [], secrets: [tokenName(plan)], risks: [] } };
  },
  async run(connection, context) {
    const offers = await listOffers(apiFor(context, connection));
    return {
      status: 'succeeded',
      summary: 'Prices include tax and an IPv4 address.',
      output: offers.map(offerLine).join('\n'),
    };
  },
});

const image = 'ubuntu-24.04';
const dockerSeconds = 1_200;

export const rentServer = gatedCommand({
  name: 'rent_server',
  description:
    "Rent an Ubuntu server from Hetzner and make it this application's, with a firewall and Docker. Choose from list_server_offers; x86 runs the most images. An application never gets a second server this way, so after a failure or an unknown result, call it again to finish.",
  rules: asksWithCause,
  slash: {
    words: '/rent',
    help: 'Rent a Hetzner server, by type and location',
    parse: (rest) => {
      const [serverType, location, more] = rest.split(/\s+/);
      return location && !more ? { serverType, location } : undefined;
    },
    usage: 'Write a Hetzner server type and a location after /rent, as in: /rent cx23 fsn1',
    argument: ({ serverType, location }) => `${serverType} ${location}`,
  },
  input: rentalInput.extend({ ask }),

  async prepare({ serverType, location, ask }, context): Promise<PreparedCall<Plan>> {
    const connection = markConnection(context.store, 'hetzner');
    const api = apiFor(context, connection);
    const rented = await findServer(api, context.application.id);
    if (rented) {
      if (!isConnected(context, rented) && !firstKey(context))
        throw new Refusal(
          409,
          `This application already has the Hetzner server ${rented.name}, at ${addressOf(rented)}. Connect that one, or delete it first.`,
        );
      const preview = previewOf(
        context,
        connection,
        `Finish setting up ${rented.name}, which is rented already`,
        [],
        rented,
      );
      return { plan: { connection, rented }, preview, ask: ask?.trim() };
    }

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
    const order = { name: serverName(context.application), serverType, location, image };
    const cost = { resource: '', description: `server ${order.name}`, price: offer.price };
    const preview = previewOf(
      context,
      connection,
      `Rent a ${serverType} server from Hetzner, ${offer.price ? `for ${money(offer.price)} a month` : 'at an unknown price'}`,
      [
        'Add Hallvi’s SSH key to the project',
        `Create the firewall ${order.name}, which lets in ping and ports 22, 80 and 443`,
        `Rent ${order.name}, with ${image} and an IPv4 address\n   ${describeOffer(offer)}`,
      ],
    );
    preview.risks.unshift(costRisk(cost), {
      kind: 'opens-port',
      text: 'Ports 22, 80 and 443 are open to the internet.',
    });
    return { plan: { connection, order, cost }, preview, cost, ask: ask?.trim() };
  },

  async run(plan, context) {
    let progress = '';
    const say = (line: string) => {
      progress += `${line}\n`;
      context.onOutput(() => ({ text: progress, cut: false }));
    };
    if ('order' in plan) say(`Ordering ${plan.order.name}`);
    const server = 'rented' in plan ? plan.rented : await rent(plan, context);
    confirmEarlier(purchaseOf(context), `servers/${server.id}`);
    const announcement = `The server ${server.name} (id ${server.id}) is rented, at ${addressOf(server)}.`;
    const unfinished = `${announcement} It is billed, but not ready: rent again to finish setting it up.`;
    say(`${announcement}\nWaiting for it to start`);

    try {
      const host = await connect(server, context);
      say(`Signed in to ${hostLabel(host)}, whose host key is ${host.hostKeyFingerprint}\nInstalling Docker`);
      const result = await setUpDocker(host, progress, context);
      return result.status === 'succeeded'
        ? { status: 'succeeded', summary: `${announcement} It is now this application’s server, and has Docker.` }
        : { status: result.status, summary: `${unfinished} Docker was not installed. ${result.summary}` };
    } catch (error) {
      if (context.stop.aborted) return { status: 'interrupted', summary: `The owner pressed Stop. ${unfinished}` };
      throw error instanceof HostFailure ? new Refusal(409, `${unfinished} ${error.message}`) : error;
    }
  },
});

function previewOf(
  context: CommandContext,
  connection: ConnectionMark,
  intent: string,
  first: string[],
  rented?: RentedServer,
): CallPreview {
  const { host } = context.application;
  const steps = [
    ...first,
    'Sign in as root under a host key made beforehand, then pin the server’s own',
    'Send this application’s later commands, code and secrets there',
    'Install Docker and Compose with the script below',
  ];
  const replaced = host && !(rented && isConnected(context, rented));
  return {
    intent,
    target: rented ? `root@${addressOf(rented)}:22` : 'Hetzner Cloud: POST /servers',
    command: `${steps.map((step, at) => `${at + 1}. ${step}`).join('\n')}\n\n${installDockerScript('root')}`,
    details: [],
    secrets: [tokenName(connection)],
    risks: replaced
      ? [{ kind: 'disrupts', text: `Takes the place of ${hostLabel(host)}. Nothing is moved from it.` }]
      : [],
  };
}

function isConnected({ application: { host } }: CommandContext, server: RentedServer): boolean {
  return host?.kind === 'ssh' && host.serverId === String(server.id);
}

const purchaseOf = ({ store, application: { id } }: CommandContext) => ({
  store,
  applicationId: id,
  key: `rental-${id}`,
});
const keyPlace = ({ application }: CommandContext) => [`rental ${application.id}`, 'first host key'] as const;

/** Kept from before the order until the server is connected, so that a later call can still tell it from any other. */
function firstKey(context: CommandContext): KeyPair | undefined {
  const kept = context.vault.get(...keyPlace(context));
  return kept === undefined ? undefined : JSON.parse(kept);
}

async function rent(
  { connection, order, cost }: Extract<Plan, { order: Order }>,
  context: CallContext,
): Promise<RentedServer> {
  const { vault, stateDir } = context;
  const api = apiFor(context, connection);
  refuseIfDearer(cost, await priceOf(api, (list) => serverMonthly(list, order.serverType, order.location, true)));
  const hostKey = firstKey(context) ?? (await newKeyPair(stateDir, 'ecdsa'));
  vault.put(...keyPlace(context), JSON.stringify(hostKey));
  const { publicKey } = await ownKey(stateDir);
  const purchase = { ...purchaseOf(context), cost };
  return createServer(api, order, { publicKey, userData: cloudConfig(hostKey), purchase });
}

async function connect(server: RentedServer, context: CallContext): Promise<SshAddress> {
  const { store, vault, hosts, stateDir, application, stop, quit } = context;
  if (isConnected(context, server)) return application.host as SshAddress;
  const first: SshAddress = {
    kind: 'ssh',
    address: addressOf(server),
    port: 22,
    user: 'root',
    identityFile: (await ownKey(stateDir)).identityFile,
    hostKeyFingerprint: fingerprintOf(firstKey(context)?.publicKey ?? ''),
    provider: 'hetzner',
    serverId: String(server.id),
  };
  const host = await meetNewServer(hosts, first, AbortSignal.any([stop, quit]));
  store.write(() => {
    moveApplication(store, application.id, host);
    withdrawCards(store, application.id, { kind: 'host' });
    vault.remove(...keyPlace(context));
  });
  return host;
}

async function setUpDocker(host: SshAddress, progress: string, context: CallContext): Promise<CallEnd> {
  const job = { id: context.executionId, host: context.hosts.open(host), timeoutSeconds: dockerSeconds, asRoot: false };
  const onOutput: CallContext['onOutput'] = (read) =>
    context.onOutput(() => ({ ...read(), text: progress + read().text }));
  const end = await runJob(job, { command: installDockerScript('root'), secrets: {} }, { ...context, onOutput });
  // A rental is never resumed from its job, so nothing will need the job's folder.
  if (end.kind !== 'unknown') await removeJob(job, context.quit).catch(() => {});
  return describeJobEnd(end, dockerSeconds);
}
