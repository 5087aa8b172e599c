import type { HubStatus } from '../../contract/handoffs.ts';
import { Refusal } from '../../contract/refusal.ts';
import { hubRoutes } from '../../contract/routes/handoffs.ts';
import { defaultHubUrl } from '../../hapi/hub/address.ts';
import { hapiServer, type McpServer } from '../agents/mcp-servers.ts';
import { mcpEntryHandlers, registrationsOf } from '../agents/routes.ts';
import type { Backend } from '../feature.ts';
import { handle } from '../feature.ts';
import { agentVariables, tokenFile } from './agent-files.ts';
import { forgetHub, hubConnection, hubWithAccess, saveHub, setAgentAccess } from './connection.ts';

/** Settings, HAPI. Every change is answered with the new status. */
export const hubHandlers = [
  handle(hubRoutes.read, (_request, backend) => statusOf(backend)),
  handle(hubRoutes.connect, async ({ body, signal }, backend) => {
    await saveHub(backend, await body(), signal);
    return statusOf(backend);
  }),
  handle(hubRoutes.disconnect, (_request, backend) => {
    forgetHub(backend);
    return statusOf(backend);
  }),
  handle(hubRoutes.setAgentAccess, async ({ body }, backend) => {
    setAgentAccess(backend, (await body()).agentAccess);
    return statusOf(backend);
  }),
  ...mcpEntryHandlers(hubRoutes, { serverOf, statusOf, allowRegistering }),
];

function allowRegistering(backend: Backend): void {
  if ((hubWithAccess(backend)?.agentAccess ?? 'none') === 'none')
    throw new Refusal(409, 'Coding agents have no access to a Hub. Connect one, and choose Observer or Owner, first.');
}

function statusOf(backend: Backend): HubStatus {
  return {
    hub: hubWithAccess(backend),
    tokenFile: tokenFile(backend.stateDir, hubOrDefault(backend)),
    registrations: registrationsOf(backend, serverOf(backend)),
  };
}

/** With no Hub, an entry can still be found and removed. */
const hubOrDefault = ({ store }: Backend) => hubConnection(store) ?? { url: defaultHubUrl, allowHttp: false };

function serverOf(backend: Backend): McpServer {
  return hapiServer(backend.cli, agentVariables(backend.stateDir, hubOrDefault(backend)));
}
