/** Where a handoff can go. */
import { z } from 'zod';
import type { Recipient } from '../../contract/handoffs.ts';
import { messageOf, Refusal } from '../../contract/refusal.ts';
import { absolutePath, machineRoute } from '../../hapi/hub/address.ts';
import type { Hub } from '../../hapi/hub/client.ts';
import { readReply } from '../../hapi/hub/exchange.ts';
import { listAgents, listMachines, onlineMachine, requireAgent } from '../../hapi/hub/machines.ts';
import { listSessions } from '../../hapi/hub/sessions.ts';

const recentSessions = 100;
const shownFolders = 20;

/** The folders that agents have worked in are how Pi finds an application's checkout. What was said there stays out. */
export async function describeMachines(hub: Hub): Promise<object[]> {
  const [machines, sessions] = await Promise.all([listMachines(hub), listSessions(hub, recentSessions)]);
  return Promise.all(
    machines.map(async ({ id, name, platform, workspace_roots }) => {
      const folders = sessions.flatMap(({ metadata }) => (metadata?.machineId === id && metadata.path) || []);
      const agents = await listAgents(hub, id).then(
        (all) => all.filter(({ available }) => available).map(({ agent }) => agent),
        (error) => ({ unknown: messageOf(error) }),
      );
      const recentFolders = [...new Set(folders)].slice(0, shownFolders);
      return { id, name, platform, agents, workspaceRoots: workspace_roots, recentFolders };
    }),
  );
}

/** Changes nothing. The Hub would create a folder that is missing, and the agent would find no code in it. */
export async function checkRecipient(
  hub: Hub,
  { machineId, agent, folder }: Pick<Recipient, 'machineId' | 'agent' | 'folder'>,
): Promise<Recipient> {
  const { name } = await onlineMachine(hub, machineId);
  await requireAgent(hub, machineId, agent);
  const reply = await hub.read(machineRoute(machineId, '/paths/exists'), { body: { paths: [absolutePath(folder)] } });
  const { exists } = readReply(z.object({ exists: z.record(z.string(), z.boolean()) }), reply);
  if (!exists[folder])
    throw new Refusal(
      400,
      `${name} has no folder ${folder} that its runner may use. Ask where the code is checked out.`,
    );
  return { hubUrl: hub.origin, machineId, machineName: name, agent, folder };
}
