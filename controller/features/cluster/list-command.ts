import { z } from 'zod';
import { openCommand } from '../../operator/command.ts';
import { hostOf } from '../releases/running.ts';
import { membersOf } from './places.ts';
import { inspectCluster } from './status.ts';
import { signalOf } from './work.ts';

const server = z.object({
  name: z.string(),
  privateAddress: z.string().nullable(),
  state: z.enum(['ready', 'drained', 'cut-off', 'down', 'unknown']),
  isManager: z.boolean().nullable(),
  /** The service of each of this application's replicas there. */
  replicas: z.array(z.string()),
});

export const listCluster = openCommand({
  name: 'cluster_status',
  description: 'The servers of the application’s cluster, how each is, and which replicas it runs.',
  onlyReads: true,
  slash: {
    words: '/cluster',
    help: 'List the servers of the cluster, and their replicas',
    usage: 'Write /cluster alone, /cluster add SERVER or /cluster remove SERVER.',
  },
  input: z.object({}),
  result: z.object({ servers: z.array(server) }),
  intent: () => 'List the cluster’s servers',

  async run(_input, context) {
    const { store, application } = context;
    hostOf(application);
    if (membersOf(store, application).length === 0)
      return {
        status: 'succeeded',
        summary: 'It runs on one server. /cluster add SERVER joins another to that.',
        result: { servers: [] },
      };
    const found = await inspectCluster(context, application, signalOf(context));
    const servers = found.servers.map(({ id: _id, ...rest }) => rest);
    const lines = servers.map(({ name, privateAddress, state, isManager, replicas }, at) => {
      const facts = [
        state,
        isManager && 'a manager',
        at === 0 && 'has the data and the address',
        replicas.length > 0 && `runs ${replicas.join(', ')}`,
      ];
      return `${name} (${privateAddress}): ${facts.filter(Boolean).join('; ')}`;
    });
    const summary = [...lines, found.problem].filter(Boolean).join('\n');
    return { status: 'succeeded', summary, result: { servers }, ownFields: ['state', 'replicas'] };
  },
});
