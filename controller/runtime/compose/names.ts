/**
 * Where a stack lives on its server, in ~/.hallvi/apps/<stack>. The programs in remote/ use the same names.
 *
 *   releases/N/    the files of release N                 current    the deployment that has the traffic
 *   starts/ID/     how one deployment runs its release    good       the numbers of the releases that are kept
 *   shared/        what containers mount from the         compose    `docker compose` for the running release
 *                  repository, kept across releases
 */
import type { Endpoint } from '../../contract/releases.ts';

export const stackPath = (stack: string): string => `.hallvi/apps/${stack}`;
export const proxyImage = 'caddy:2';

/** The network that only the proxy and one stack's web service share. */
export const proxyNetwork = (stack: string): string => `${stack}-proxy`;

/** In the proxy's folder. A socket's path is short, so a further endpoint's is named after its link's port. */
export const linkSocket = (stack: string, linkPort?: number): string =>
  `${stack}${linkPort ? `.${linkPort}` : ''}.sock`;

/** Where the edge hands visitors to the proxy, as both containers see it. */
export const publicSocket = '/etc/caddy/_public.sock';

/** In the answer to a check of Hallvi's, it names the stack whose site answered. */
export const siteHeader = 'Hallvi-Site';

/** The proxy sets it on the page that it gives in an application's place. */
export const downtimeHeader = 'Hallvi-Downtime';

export const proxyFolder = (home: string): string => `${home}/.hallvi/proxy`;

/** Names an endpoint's routes in the proxy, and the file that says where it is. The main endpoint has the stack's name. */
export const routeName = (stack: string, endpoint?: Endpoint): string =>
  endpoint ? `${stack}.${endpoint.service}.${endpoint.port}` : stack;

/** `.local` is no registry, so a missing image is never pulled from elsewhere. */
export const imagePrefix = (stack: string): string => `hallvi.local/${stack}`;

/** The image of one service in one release. */
export function releaseImage(stack: string, service: string, release: number): string {
  const repository = service
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .replace(/^-|-$/g, '');
  return `${imagePrefix(stack)}/${repository}:${release}`;
}

/** The runs of a to z and digits in a name, in lower case and without accents. */
export function plainWords(name: string): string[] {
  const unaccented = name.normalize('NFKD').replace(/\p{M}/gu, '');
  return unaccented.toLowerCase().match(/[a-z\d]+/g) ?? [];
}
