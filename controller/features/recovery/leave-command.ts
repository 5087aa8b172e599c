import { z } from 'zod';
import { isBucket, latestBackup } from '../../contract/backups.ts';
import { Refusal } from '../../contract/refusal.ts';
import { HostFailure } from '../../hosts/host.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import { type CallContext, type CallEnd, type CommandContext, gatedCommand } from '../../operator/command.ts';
import { asksUnlessBypass } from '../../operator/gate.ts';
import { askDocker } from '../../runtime/compose/ask.ts';
import { clusterScripts } from '../../runtime/swarm/cluster.ts';
import { clusterOf, deleteMember } from '../../store/clusters.ts';
import { getServer, type Server } from '../../store/servers.ts';
import { readBackups } from '../backups/queries.ts';
import { describeBackup } from '../backups/restore.ts';
import { serverInput } from '../cluster/add-command.ts';
import { join, planJoin } from '../cluster/join.ts';
import { findServer, nameOf } from '../cluster/places.ts';
import { inspect, progressOf, signalOf } from '../cluster/work.ts';
import { hostOf } from '../releases/running.ts';
import { moveApplication } from '../servers/move.ts';

interface Plan {
  lostId: string;
  serverId: string;
  /** The other servers of the lost one's cluster. */
  survivorIds: string[];
}

export const leaveLostServer = gatedCommand({
  name: 'leave_lost_server',
  description:
    'The first step of recover: give the application another server, since its own does not answer, and form its cluster again around that one. It moves no data.',
  rules: asksUnlessBypass('Only you can tell whether the server is gone for good.'),
  printsProgress: true,
  input: z.object({ server: serverInput }),

  async prepare(input, context) {
    const { store, application } = context;
    hostOf(application);
    const [lost, server] = [getServer(store, application.serverId ?? ''), findServer(store, input.server)];
    await Promise.all([refuseIfAlive(context, lost), inspect(context, server)]);
    const members = clusterOf(store, lost.id);
    const survivors = members[0]?.id === lost.id ? members.slice(1) : [];
    const plan: Plan = { lostId: lost.id, serverId: server.id, survivorIds: survivors.map(({ id }) => id) };
    const others = survivors.filter(({ id }) => id !== server.id).map(nameOf);
    const preview = {
      intent: `Give ${nameOf(lost)} up, and go on with ${nameOf(server)}`,
      target: hostLabel(server.host),
      steps: [
        ...(survivors.length > 0
          ? [`End the old cluster on ${survivors.map(nameOf).join(', ')}, with its replicas`]
          : []),
        `Make ${nameOf(server)} this application’s server`,
        ...(others.length > 0 ? [`Join ${others.join(', ')} to it, as /cluster add does`] : []),
      ],
      command: survivors.length > 0 ? clusterScripts.leave : 'Nothing runs on a server.',
      details: [],
      secrets: [],
      risks: [
        {
          kind: 'disrupts' as const,
          text: `${describeLoss(context, nameOf(lost))} If ${nameOf(lost)} comes back, it runs the old copy until you stop it.`,
        },
      ],
    };
    return { plan, preview };
  },
  run: leave,
  resume: leave,
});

function describeLoss({ store, application }: CommandContext, lost: string): string {
  const { plan, stopped, seen } = readBackups(store, application.id);
  const [destination, newest] = [(plan ?? stopped)?.settings.destination, latestBackup(seen?.copies ?? [])];
  if (!destination) return `It has no backups, so it starts with no data: all of that stays on ${lost}.`;
  if (!isBucket(destination))
    return `Its backups are in the folder ${destination} of ${lost}. Unless the new server has that folder too, no data can be restored.`;
  const known = newest ? ` The newest that Hallvi knows is ${describeBackup(newest)}.` : '';
  return `What was written on ${lost} since the last backup stays there.${known}`;
}

/** A server that refuses the SSH sign-in counts as alive. */
async function refuseIfAlive(context: CommandContext, lost: Server): Promise<void> {
  const isGone = await askDocker(context.hosts.open(lost.host), 'true', { signal: signalOf(context) }).then(
    () => false,
    (error) => {
      if (!(error instanceof Refusal || error instanceof HostFailure)) throw error;
      return !(error instanceof HostFailure && error.kind === 'refused');
    },
  );
  if (!isGone)
    throw new Refusal(
      409,
      `${nameOf(lost)} answers, so it is not lost, and it has newer data than any backup. To move from it, send /backup and /down, choose the other server in Settings, Server, and send /restore latest.`,
    );
}

async function leave({ lostId, serverId, survivorIds }: Plan, context: CallContext): Promise<CallEnd> {
  const { store, application } = context;
  const [server, survivors] = [getServer(store, serverId), survivorIds.map((id) => getServer(store, id))];
  const progress = progressOf(context);
  if (application.serverId === lostId) {
    await refuseIfAlive(context, getServer(store, lostId));
    // A new cluster needs no quorum of the old one, so this works whatever else was lost.
    await Promise.all(
      survivors.map((each) => (each.id === serverId ? progress.must : progress.attempt)(each, clusterScripts.leave)),
    );
    store.write(() => {
      if (survivors.length > 0) for (const id of [lostId, ...survivorIds]) deleteMember(store, id);
      moveApplication(store, application.id, server.host);
    });
  }
  const left: string[] = [];
  for (const other of survivors.filter(({ id }) => id !== serverId))
    try {
      const [primary = server] = clusterOf(store, serverId);
      if (primary.id !== serverId) throw new Refusal(409, `${nameOf(server)} is in the cluster of ${nameOf(primary)}.`);
      await join(await planJoin(context, server, other), context, progress);
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof HostFailure)) throw error;
      left.push(`${nameOf(other)} did not join it. ${error.message}`);
    }
  return { status: 'succeeded', summary: [`${nameOf(server)} is now this application’s server.`, ...left].join(' ') };
}
