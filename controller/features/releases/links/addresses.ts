/** The port of each endpoint's private link, and where it leads. */

import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import type { HostAddress } from '../../../contract/owner.ts';
import type { Recipe } from '../../../contract/recipe.ts';
import { Refusal } from '../../../contract/refusal.ts';
import { type Endpoint, endpointName, type MainEndpoint } from '../../../contract/releases.ts';
import type { ScriptOptions } from '../../../hosts/host.ts';
import type { Hosts } from '../../../hosts/hosts.ts';
import { linkSocket, proxyFolder } from '../../../runtime/compose/names.ts';
import type { Link } from '../../../runtime/compose/proxy/proxy.ts';
import type { Application } from '../../../store/applications.ts';
import type { Store } from '../../../store/store.ts';
import { findStack, isLinkPortTaken, listLinks } from '../queries.ts';
import { lastObserved, runningDeployment } from '../running.ts';

export const linkUrl = (port: number): string => `http://127.0.0.1:${port}`;

/** Below the ports that systems hand out to outgoing connections, and above those that developers like. */
export async function chooseLinkPort(store: Store, chosen: number[] = []): Promise<number> {
  for (let tries = 0; tries < 100; tries++) {
    const port = randomInt(20_000, 27_000);
    if (chosen.includes(port) || isLinkPortTaken(store, port)) continue;
    const server = createServer();
    const free = await once(server.listen(port, '127.0.0.1'), 'listening').catch(() => false);
    await new Promise((resolve) => server.close(resolve));
    if (free) return port;
  }
  throw new Refusal(503, 'Hallvi found no free port on 127.0.0.1 for the private link.');
}

/** The links that the application has had, and a new one for each endpoint that has had none. */
export async function planLinks(
  store: Store,
  applicationId: string,
  endpoints: Endpoint[],
  mainPort: number,
): Promise<Link[]> {
  const links = listLinks(store, applicationId);
  for (const endpoint of endpoints) {
    if (links.some((link) => endpointName(link) === endpointName(endpoint))) continue;
    links.push({ ...endpoint, linkPort: await chooseLinkPort(store, [mainPort, ...links.map((it) => it.linkPort)]) });
  }
  return links;
}

export const linksOf = ({ endpoints = [] }: Recipe, links: Link[] = []): Link[] =>
  links.filter((link) => endpoints.some((endpoint) => endpointName(endpoint) === endpointName(link)));

/** The private links of the running release: its main one, if it answers HTTP, and those of its further endpoints. */
export function runningLinks(store: Store, application: Application): { mainPort?: number; further: Link[] } {
  const recipe = runningDeployment(store, application)?.release.recipe;
  if (!recipe || recipe.http === false) return { further: [] };
  const further = recipe.endpoints ? linksOf(recipe, listLinks(store, application.id)) : [];
  return { mainPort: findStack(store, application.id)?.linkPort, further };
}

/** Where the proxy takes a private link: at a socket on a server, or at the link's own port on this computer. */
export interface LinkEnd {
  host: HostAddress;
  socket: string;
  port: number;
}

export interface RunningEndpoint extends MainEndpoint {
  url: string;
  end: LinkEnd;
}

/** Those of the running release, the main one first. */
export function runningEndpoints(store: Store, application: Application): RunningEndpoint[] {
  const { id, host } = application;
  const [stack, seen] = [findStack(store, id), lastObserved(store, application)];
  const recipe = runningDeployment(store, application)?.release.recipe;
  if (!host || !stack || !seen?.currentId || recipe?.http === false) return [];
  return [undefined, ...runningLinks(store, application).further].map((link) => {
    const port = link?.linkPort ?? stack.linkPort;
    return {
      service: link?.service ?? recipe?.service ?? seen.services[0]?.name ?? '',
      port: link?.port ?? recipe?.port ?? null,
      url: linkUrl(port),
      end: { host, socket: `${proxyFolder(seen.home)}/${linkSocket(stack.name, link?.linkPort)}`, port },
    };
  });
}

export async function connectToLink(
  hosts: Hosts,
  { host, socket, port }: LinkEnd,
  options?: Pick<ScriptOptions, 'unattended'>,
): Promise<Socket> {
  if (host.kind === 'ssh') return hosts.connect(host, socket, options);
  const connection = connect(port, '127.0.0.1');
  await once(connection, 'connect').catch(() => {
    throw new Refusal(503, 'The proxy on this computer did not answer. /restart starts it.');
  });
  return connection;
}
