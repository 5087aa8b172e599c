import type { AgentsStatus, Registration } from '../../contract/agents.ts';
import type { McpEntryRoutes } from '../../contract/routes/agents.ts';
import { agentSetUpRoutes, ledgerSetUpRoutes } from '../../contract/routes/agents.ts';
import type { Handler, RouteRequest } from '../../http/route.ts';
import type { Backend } from '../feature.ts';
import { handle } from '../feature.ts';
import { accountOf } from './account.ts';
import { findMcpHost, mcpHosts } from './mcp-hosts.ts';
import { adapterServer, ledgerServer, type McpServer } from './mcp-servers.ts';
import { register, registrationOf, testRegistration, unregister } from './registration.ts';
import { installShim, removeShim, shimStatus } from './shim.ts';

type Asking = Pick<RouteRequest, 'ctx'>;

/** One of Hallvi's MCP servers, as a screen in Settings sets it up. */
interface SetUp<Status> {
  serverOf(backend: Backend, request: Asking): McpServer;
  statusOf(backend: Backend, server: McpServer): Status;
  /** Throws a Refusal if it may not be registered now. */
  allowRegistering?(backend: Backend): void;
}

export function mcpEntryHandlers<Status, Tested>(
  routes: McpEntryRoutes<Status, Tested>,
  { serverOf, statusOf, allowRegistering }: SetUp<Status>,
): Handler<Backend>[] {
  const { register: put, unregister: remove, test }: McpEntryRoutes<unknown, unknown> = routes;
  return [
    handle(put, async (request, backend) => {
      const [host, server] = [findMcpHost(request.params.host), serverOf(backend, request)];
      const options = await request.body();
      allowRegistering?.(backend);
      register(accountOf(backend.env), host, server, options);
      return statusOf(backend, server);
    }),
    handle(remove, (request, backend) => {
      const server = serverOf(backend, request);
      unregister(accountOf(backend.env), findMcpHost(request.params.host), server);
      return statusOf(backend, server);
    }),
    handle(test, (request, backend) =>
      testRegistration(accountOf(backend.env), findMcpHost(request.params.host), serverOf(backend, request)),
    ),
  ];
}

export function registrationsOf({ env }: Backend, server: McpServer): Registration[] {
  return mcpHosts.map((host) => registrationOf(accountOf(env), host, server));
}

function statusOf(backend: Backend, server: McpServer): AgentsStatus {
  return { shim: shimStatus(accountOf(backend.env), backend.cli), registrations: registrationsOf(backend, server) };
}

/** The socket's port and not the Host's: the owner may have come through an SSH forward. */
const adapterOf = ({ cli }: Backend, { ctx }: Asking) => adapterServer(cli, `http://127.0.0.1:${ctx.socket.localPort}`);

export const handlers = [
  handle(agentSetUpRoutes.read, (request, backend) => statusOf(backend, adapterOf(backend, request))),
  handle(agentSetUpRoutes.installShim, (request, backend) => {
    installShim(accountOf(backend.env), backend.cli);
    return statusOf(backend, adapterOf(backend, request));
  }),
  handle(agentSetUpRoutes.removeShim, (request, backend) => {
    removeShim(accountOf(backend.env), backend.cli);
    return statusOf(backend, adapterOf(backend, request));
  }),
  ...mcpEntryHandlers(agentSetUpRoutes, { serverOf: adapterOf, statusOf }),
  handle(ledgerSetUpRoutes.read, (_request, backend) => statusOf(backend, ledgerServer(backend.cli))),
  ...mcpEntryHandlers(ledgerSetUpRoutes, { serverOf: ({ cli }) => ledgerServer(cli), statusOf }),
];
