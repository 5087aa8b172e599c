import { Refusal } from '../../contract/refusal.ts';
import { serverRoutes } from '../../contract/routes/servers.ts';
import { checkHost } from '../../hosts/facts.ts';
import { listApplications } from '../../store/applications.ts';
import { getServer, isSamePlace, keepServer, listServers, saveServer } from '../../store/servers.ts';
import { forgetSite, leftSiteView, listLeftSites } from '../domains/left-sites.ts';
import { applicationOf, handle } from '../feature.ts';
import { serverOf } from '../releases/running.ts';
import { destroyServer, forgetServer } from './removal.ts';
import { takeDown } from './take-down.ts';
import { readUsage } from './usage.ts';
import { serverItem, serverList } from './views.ts';

export const handlers = [
  // The two steps of connecting a server: see its key, then sign in to it and check it.
  handle(serverRoutes.showKey, async ({ body }, { hosts }) => hosts.showKey(await body())),
  handle(serverRoutes.check, async ({ body, signal }, { hosts }) =>
    checkHost(hosts, await hosts.adopt(await body()), signal),
  ),
  handle(serverRoutes.report, (request, backend) => {
    const { host } = applicationOf(request, backend);
    if (!host) throw new Refusal(409, 'This application has no server yet. Choose where it runs.');
    return checkHost(backend.hosts, host, request.signal);
  }),
  handle(serverRoutes.list, (_request, { store }) => serverList(store)),
  handle(serverRoutes.usage, ({ params, signal }, backend) =>
    readUsage(backend, getServer(backend.store, params.serverId), signal),
  ),
  handle(serverRoutes.add, async ({ body }, { store, hosts }) => {
    const { host: input, ...fields } = await body();
    const host = await hosts.adopt(input);
    return store.write(() => {
      const server = {
        ...(listServers(store).find((each) => isSamePlace(each.host, host)) ?? keepServer(store, host)),
        ...fields,
      };
      saveServer(store, server);
      return serverItem(store, server);
    });
  }),
  handle(serverRoutes.change, async ({ params, body }, { store, hosts }) => {
    const { host: input, ...fields } = await body();
    const host = input && (await hosts.adopt(input));
    const before = getServer(store, params.serverId);
    if (host && serverOf(host) !== serverOf(before.host))
      throw new Refusal(
        409,
        'With another host key or user it is another server. Choose that in each application’s Settings, under Server.',
      );
    const server = {
      ...before,
      ...fields,
      host: { ...before.host, identityFile: undefined, ...(host ?? before.host) },
    };
    store.write(() => {
      saveServer(store, server);
      for (const { id, serverId } of listApplications(store))
        if (serverId === server.id) store.announce({ topic: 'application', applicationId: id });
    });
    return serverItem(store, server);
  }),
  handle(serverRoutes.forget, ({ params }, { store }) => forgetServer(store, getServer(store, params.serverId))),
  handle(serverRoutes.destroy, async ({ params, body, signal }, backend) =>
    destroyServer(backend, getServer(backend.store, params.serverId), (await body()).address, signal),
  ),
  handle(serverRoutes.takeDown, ({ params, signal }, backend) =>
    takeDown(backend, getServer(backend.store, params.serverId), params.stack, signal),
  ),
  handle(serverRoutes.forgetSite, ({ params }, { store }) => {
    for (const site of listLeftSites(store))
      if (site.stack === params.stack && !leftSiteView(store, site).server) forgetSite(store, site);
  }),
];
