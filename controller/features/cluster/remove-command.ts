import { z } from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import { type CallContext, type CallEnd, type CommandContext, gatedCommand } from '../../operator/command.ts';
import { asksUnlessBypass } from '../../operator/gate.ts';
import { readUnkeptInReplicas } from '../../runtime/compose/deployment/data-risks.ts';
import { clusterScripts, readNodes } from '../../runtime/swarm/cluster.ts';
import { type Application, listApplications } from '../../store/applications.ts';
import { clusterOf, deleteMember, type Member } from '../../store/clusters.ts';
import type { Server } from '../../store/servers.ts';
import { acceptFlag } from '../releases/data-loss.ts';
import { acceptDataLoss, readFlag, withFlag } from '../releases/inputs.ts';
import { findStack } from '../releases/queries.ts';
import { runningDeployment } from '../releases/running.ts';
import { serverInput } from './add-command.ts';
import { noQuorum } from './fitness.ts';
import { hetznerIdOf } from './hetzner-network.ts';
import { findServer, nameOf, otherPlacesInUse } from './places.ts';
import { inspect, ownServer, progressOf, signalOf } from './work.ts';

interface Plan {
  serverId: string;
  name: string;
  acceptDataLoss?: boolean;
}

export const removeFromCluster = gatedCommand({
  name: 'remove_from_cluster',
  description:
    'Move every replica off a server, and take it out of the cluster. It also takes out one that is gone for good.',
  rules: asksUnlessBypass('Its replicas move to the other servers.'),
  slash: {
    words: '/cluster remove',
    help: 'Drain a server, and take it out of the cluster',
    parse(text) {
      const { rest: server, acceptDataLoss } = readFlag(text);
      return server ? { server, acceptDataLoss } : undefined;
    },
    usage: 'Write a server’s name after /cluster remove, as /cluster lists it.',
    argument: ({ server, acceptDataLoss }) => withFlag(server, acceptDataLoss),
  },
  printsProgress: true,
  input: z.object({ server: serverInput, acceptDataLoss }),

  async prepare({ server: wanted, acceptDataLoss }, context) {
    const found = findServer(context.store, wanted);
    const plan: Plan = { serverId: found.id, name: nameOf(found), acceptDataLoss };
    const { primary, leaving, isLast, lost } = await examine(plan, context);
    const preview = {
      intent: `Take ${plan.name} out of the cluster of ${nameOf(primary)}`,
      target: `${hostLabel(primary.host)} and ${hostLabel(leaving.host)}`,
      steps: [
        `Hold visitors for a few seconds, while the replicas on ${plan.name} finish their requests and stop`,
        'Start them on the other servers, and choose the managers again',
        `Have ${plan.name} leave the swarm, and remove the images that it was sent`,
        ...(isLast ? [`End the swarm on ${nameOf(primary)}, which is then alone`] : []),
      ],
      command: [
        `### On ${nameOf(primary)}\n${clusterScripts.drain(leaving.node)}`,
        `### On ${plan.name}${isLast ? `, and then on ${nameOf(primary)}` : ''}\n${clusterScripts.leave}`,
        ...(isLast ? [] : [`### On ${nameOf(primary)}\n${clusterScripts.forget(leaving.node)}`]),
      ].join('\n\n'),
      details: [],
      secrets: [],
      risks: lost.map((text) => ({ kind: 'destroys-data' as const, text: `${text}, and that is erased.` })),
    };
    return { plan, preview };
  },
  run: remove,
  resume: remove,
});

/** Refuses what cannot be done, before the approval and again after it. */
async function examine({ serverId, name, acceptDataLoss }: Plan, context: CommandContext) {
  const { store, hosts } = context;
  const primary = ownServer(context);
  const members = clusterOf(store, primary.id);
  const leaving = members.find(({ id }) => id === serverId);
  if (!leaving) throw new Refusal(409, `${name} is not in this application’s cluster. /cluster lists its servers.`);
  if (leaving.id === primary.id)
    throw new Refusal(
      409,
      `${name} holds the data of its applications, and their visitors come to it, so it cannot leave. If it is gone for good, send /recover with another server.`,
    );
  const spread = listApplications(store).filter(
    (each) =>
      each.serverId === primary.id && runningDeployment(store, each) && otherPlacesInUse(store, each).length > 0,
  );
  const isLast = members.length === 2;
  if (isLast && spread.length > 0)
    throw new Refusal(
      409,
      `${name} is the cluster’s last other server, and ${spread.map((each) => each.name).join(' and ')} would be left on a swarm of one. Add another server first, or /scale each service to 1.`,
    );
  const isAway = isLast && (await inspect(context, primary)).facts.state === 'inactive';
  if (!isAway && !(await readNodes(hosts.open(primary.host), signalOf(context)))) throw noQuorum();
  const lost = (await Promise.all(spread.map((each) => dataOn(leaving, each, context)))).flat();
  if (lost.length > 0 && !acceptDataLoss)
    throw new Refusal(
      409,
      `${name} holds data. ${lost.join('. ')}. Copy it out first, or lose it with: /cluster remove ${name} ${acceptFlag}`,
    );
  return { primary, leaving, isLast, isAway, lost };
}

async function dataOn({ host }: Member, application: Application, context: CommandContext): Promise<string[]> {
  const stack = findStack(context.store, application.id)?.name ?? '';
  const found = await readUnkeptInReplicas([context.hosts.open(host)], stack, signalOf(context));
  return found.map(
    ({ service, what, path }) => `A replica of ${service} in ${application.name} has ${what} at ${path}`,
  );
}

async function remove(plan: Plan, context: CallContext): Promise<CallEnd> {
  const { store } = context;
  const { primary, leaving, isLast, isAway } = await examine(plan, context);
  const progress = progressOf(context);
  progress.say(`Draining ${plan.name}`);
  if (!isAway) await progress.must(primary, clusterScripts.drain(leaving.node));
  progress.say('Taking it out of the swarm');
  const stayed = await progress.attempt(leaving, clusterScripts.leave);
  await progress.must(primary, isLast ? clusterScripts.leave : clusterScripts.forget(leaving.node));
  store.write(() => {
    for (const { id } of isLast ? [leaving, primary] : [leaving]) deleteMember(store, id);
  });
  const rest = isLast
    ? `${nameOf(primary)} is on its own again.`
    : `${clusterOf(store, primary.id).length} servers remain.`;
  return {
    status: 'succeeded',
    summary: `${plan.name} has left the cluster. ${rest}${stayed ? ` ${notTold(leaving)}` : ''}${stillBilled(leaving)}`,
  };
}

const stillBilled = (server: Server): string =>
  hetznerIdOf(server) ? ' It is still rented from Hetzner, and billed. Delete it on the Servers screen.' : '';

export const notTold = (server: Server): string =>
  `${nameOf(server)} could not be told. If it comes back, run this there: docker swarm leave --force`;
