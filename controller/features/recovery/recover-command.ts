import { z } from 'zod';
import { describeDowntime, waysToEnd } from '../../contract/downtime.ts';
import { Refusal } from '../../contract/refusal.ts';
import { isDown } from '../../contract/releases.ts';
import { domainLabel } from '../../contract/sites.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import { type CommandContext, gatedCommand, type PreparedCall } from '../../operator/command.ts';
import { asksWithCause } from '../../operator/gate.ts';
import { readBackups } from '../backups/queries.ts';
import { backupStatusOf } from '../backups/status.ts';
import { serverInput } from '../cluster/add-command.ts';
import { findServer, membersOf, nameOf } from '../cluster/places.ts';
import { signalOf } from '../cluster/work.ts';
import { findStop } from '../downtime/stopped.ts';
import { observeStack } from '../releases/inspect.ts';
import { lastLiveRelease, requireRunning, runningDeployment } from '../releases/running.ts';
import { siteLeftBehind } from './publish-command.ts';

/** Preparing it finds the next step that is not done, and has that run first. So it resumes wherever it was stopped. */
export const recover = gatedCommand({
  name: 'recover',
  description:
    'Bring the application up on another stored server, after its own was lost: move it, restore the newest backup, and publish its domains there.',
  rules: asksWithCause,
  slash: {
    words: '/recover',
    help: 'Bring it up on another server, after its own was lost',
    parse: (server) => (server ? { server } : undefined),
    usage: 'Write the server that takes the lost one’s place after /recover, as in: /recover second',
    argument: ({ server }) => server,
  },
  input: z.object({ server: serverInput }),

  async prepare(input, context) {
    const server = findServer(context.store, input.server);
    if (server.id === context.application.serverId) await inspectOwnServer(context, nameOf(server));
    const intent = `Say how the application is on ${nameOf(server)}`;
    const preview = {
      intent,
      target: hostLabel(server.host),
      command: 'Nothing more runs.',
      details: [],
      secrets: [],
      risks: [],
    };
    return { plan: nameOf(server), preview, first: nextStep(context, server.id) };
  },

  async run(name, context) {
    const { store, application } = context;
    const [left, { length }] = [siteLeftBehind(context), membersOf(store, application)];
    const down = requireRunning(store, application).observed.services.filter(isDown);
    if (down.length > 0) {
      const names = down.map((service) => service.name).join(' and ');
      return {
        status: 'failed',
        summary: `It is on ${name}, but not all of it runs: ${names}. Read /logs, or send /restart.`,
      };
    }
    const summary = [
      `It runs on ${name}${length > 1 ? `, in a cluster of ${length} servers` : ''}, and answers at ${application.address ?? 'no address'}.`,
      !hasBackups(context) && 'It has no backups, so no data was restored.',
      left &&
        `Its site had a password, which was kept only on the lost server, so ${left.domains.map(domainLabel).join(', ')} is not published. Set a password in Settings, Domains, and add the domains again.`,
    ];
    return { status: 'succeeded', summary: summary.filter(Boolean).join(' ') };
  },
});

/** What is left to do is read from the server, and never from what was last seen of it. */
async function inspectOwnServer(context: CommandContext, name: string): Promise<void> {
  const { store, application } = context;
  const { problem } = await observeStack(context, application, signalOf(context));
  if (problem)
    throw new Refusal(
      409,
      `${name} is this application’s own server. If it is lost, write the one that takes its place after /recover. ${problem}`,
    );
  // Its own data may still be there, and newer than any backup.
  const stop = findStop(store, application.id);
  if (stop)
    throw new Refusal(409, `${name} answers, so it is not lost. ${describeDowntime(stop)}. ${waysToEnd[stop.kind]}`);
}

function hasBackups({ store, application }: CommandContext): boolean {
  const { plan, stopped, seen } = readBackups(store, application.id);
  return Boolean(plan ?? stopped ?? seen?.copies.length);
}

function nextStep(context: CommandContext, serverId: string): PreparedCall['first'] {
  const { store, application } = context;
  const release = lastLiveRelease(store, application);
  if (!release) throw new Refusal(409, 'This application has never run, so there is nothing to recover. Send /deploy.');
  if (application.serverId !== serverId) return { command: 'leave_lost_server', input: { server: serverId } };
  const runs = runningDeployment(store, application) !== undefined;
  if (hasBackups(context) && (!runs || backupStatusOf(store, application)?.awaitsData))
    return { command: 'restore', input: { copy: 'latest' } };
  if (!runs) return { command: 'deploy', input: { ref: release.commit } };
  return siteLeftBehind(context)?.user === null ? { command: 'publish_again', input: {} } : undefined;
}
