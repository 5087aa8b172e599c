import { Refusal } from '../../contract/refusal.ts';
import { serverRoutes } from '../../contract/routes/servers.ts';
import { checkHost } from '../../hosts/facts.ts';
import { applicationOf, handle } from '../feature.ts';

/** The two steps of connecting a server: see its key, then sign in to it and check it. */
export const handlers = [
  handle(serverRoutes.showKey, async ({ body }, { hosts }) => hosts.showKey(await body())),
  handle(serverRoutes.check, async ({ body, signal }, { hosts }) =>
    checkHost(hosts, await hosts.adopt(await body()), signal),
  ),
  handle(serverRoutes.report, (request, backend) => {
    const { host } = applicationOf(request, backend);
    if (!host) throw new Refusal(409, 'This application has no server yet. Choose where it runs.');
    return checkHost(backend.hosts, host, request.signal);
  }),
];
