/** What the commands that change a cluster share. Each of their steps may be run again, so one that was cut off is sent again. */
import { messageOf, Refusal } from '../../contract/refusal.ts';
import { HostFailure } from '../../hosts/host.ts';
import type { CallContext, CommandContext } from '../../operator/command.ts';
import { runLoneJob } from '../../operator/lone-job.ts';
import { inspectForSwarm } from '../../runtime/swarm/cluster.ts';
import { clusterOf } from '../../store/clusters.ts';
import { getServer, type Server } from '../../store/servers.ts';
import { hostOf } from '../releases/running.ts';
import type { Inspected } from './addresses.ts';
import { nameOf } from './places.ts';

export const signalOf = ({ stop, quit }: CommandContext): AbortSignal => AbortSignal.any([stop, quit]);

export function ownServer({ store, application }: CommandContext): Server {
  hostOf(application);
  const server = getServer(store, application.serverId ?? '');
  const [primary = server] = clusterOf(store, server.id);
  if (primary.id === server.id) return server;
  throw new Refusal(
    409,
    `This application’s server is in the cluster of ${nameOf(primary)}. Only the applications there can use that, or change it.`,
  );
}

export async function inspect(context: CommandContext, server: Server): Promise<Inspected> {
  try {
    return { server, facts: await inspectForSwarm(context.hosts.open(server.host), signalOf(context)) };
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof HostFailure)) throw error;
    throw new Refusal(409, `${nameOf(server)} could not be inspected. ${messageOf(error)}`);
  }
}

export interface Progress {
  say(line: string): void;
  /** Refuses with what the script printed, if it fails. */
  must(server: Server, script: string, secrets?: Record<string, string>): Promise<void>;
  /** Says why it failed, if it did. */
  attempt(server: Server, script: string): Promise<string | undefined>;
}

export function progressOf(context: CallContext): Progress {
  let text = '';
  const run = ({ host }: Server, script: string, secrets?: Record<string, string>) =>
    runLoneJob(context.hosts.open(host), script, context.quit, secrets);
  return {
    say(line) {
      text += `${line}\n`;
      context.onOutput(() => ({ text, cut: false }));
    },
    async must(server, script, secrets = {}) {
      const problem = await run(server, script, secrets);
      if (problem === undefined) return;
      const hidden = Object.values(secrets).reduce((shown, value) => shown.replaceAll(value, '[redacted]'), problem);
      throw new Refusal(409, `On ${nameOf(server)}: ${hidden}`);
    },
    attempt: run,
  };
}
