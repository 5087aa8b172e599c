/**
 * Where a stack lives on its server, in ~/.hallvi/apps/<stack>. The programs in remote/ use the same names.
 *
 *   releases/N/    the files of release N                 current    the deployment that has the traffic
 *   starts/ID/     how one deployment runs its release    good       the numbers of the releases that are kept
 *   shared/        what containers mount from the         compose    `docker compose` for the running release
 *                  repository, kept across releases
 */

export const stackPath = (stack: string): string => `.hallvi/apps/${stack}`;
export const proxyImage = 'caddy:2';

/** The network that only the proxy and one stack's web service share. */
export const proxyNetwork = (stack: string): string => `${stack}-proxy`;

export const linkSocket = (home: string, stack: string): string => `${home}/.hallvi/proxy/${stack}.sock`;

/** `.local` is no registry, so a missing image is never pulled from elsewhere. */
export const imagePrefix = (stack: string): string => `hallvi.local/${stack}`;
