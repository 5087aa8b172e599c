import { z } from 'zod';
import { type Cost, rentalInput } from '../../contract/connections.ts';
import type { CallPreview, SshAddress } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import { HostFailure } from '../../hosts/host.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import { withdrawCards } from '../../operator/cards.ts';
import { type CallContext, type CommandContext, gatedCommand, type PreparedCall } from '../../operator/command.ts';
import { ask } from '../../operator/fields.ts';
import { asksWithCause } from '../../operator/gate.ts';
import { type ConnectionMark, markConnection } from '../../providers/connections.ts';
import { listOffers } from '../../providers/hetzner/prices.ts';
import { addressOf, findServer, type Order, type RentedServer, serverName } from '../../providers/hetzner/rental.ts';
import { installDockerScript } from '../../runtime/compose/install.ts';
import { apiFor, tokenName } from '../connections/provider-call.ts';
import { moveApplication } from '../servers/move.ts';
import {
  confirmRental,
  describeRented,
  firstKey,
  offerLine,
  placeOrder,
  planOrder,
  type Rental,
  setUpDocker,
  signIn,
  signInStep,
} from './new-server.ts';

/** Either a new server, or one that an earlier call rented and did not finish. */
type Plan = { connection: ConnectionMark } & ({ order: Order; cost: Cost } | { rented: RentedServer });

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
    return { plan, ask, preview: { ...preview, details: [], secrets: [tokenName(plan)], risks: [] } };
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
    const rented = await findServer(api, rentalOf(context).label);
    if (rented) {
      if (!isConnected(context, rented) && !firstKey(rentalOf(context), context))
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
      return { plan: { connection, rented }, preview, ask };
    }

    const name = serverName(context.application);
    const { order, cost, price, steps, risks } = await planOrder(api, { name, serverType, location });
    const preview = previewOf(context, connection, `Rent a ${serverType} server from Hetzner, ${price}`, steps);
    preview.risks.unshift(...risks);
    return { plan: { connection, order, cost }, preview, cost, ask };
  },

  async run(plan, context) {
    let progress = '';
    const say = (line: string) => {
      progress += `${line}\n`;
      context.onOutput(() => ({ text: progress, cut: false }));
    };
    if ('order' in plan) say(`Ordering ${plan.order.name}`);
    const server = 'rented' in plan ? plan.rented : await placeOrder(plan, rentalOf(context), context);
    confirmRental(server, rentalOf(context), context);
    const announcement = describeRented(server);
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
    signInStep,
    'Send this application’s later commands, code and secrets there',
    'Install Docker and Compose with the script below',
  ];
  const replaced = host && !(rented && isConnected(context, rented));
  return {
    intent,
    target: rented ? `root@${addressOf(rented)}:22` : 'Hetzner Cloud: POST /servers',
    steps,
    command: installDockerScript('root'),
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

const rentalOf = ({ application: { id } }: CommandContext): Rental => ({
  label: ['hallvi-application', id],
  keyPlace: [`rental ${id}`, 'first host key'],
});

async function connect(server: RentedServer, context: CallContext): Promise<SshAddress> {
  const { store, vault, application } = context;
  if (isConnected(context, server)) return application.host as SshAddress;
  const host = await signIn(server, rentalOf(context), context);
  store.write(() => {
    moveApplication(store, application.id, host);
    withdrawCards(store, application.id, { kind: 'host' });
    vault.remove(...rentalOf(context).keyPlace);
  });
  return host;
}
