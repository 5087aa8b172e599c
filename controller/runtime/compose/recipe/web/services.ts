/** What a commit tells of each service's part in answering visitors. */

import { readdir } from 'node:fs/promises';
import { join } from 'node:path/posix';
import {
  awaitedToEnd,
  type ComposeConfig,
  type ComposeService,
  dependenciesOf,
  replicasOf,
} from '../../stack/compose-config.ts';
import { isBackingImage, isNamedLikeOneShot } from '../../stack/roles.ts';
import { readCommitBytes, readCommitFile } from '../commit-files.ts';
import { type DockerfileFacts, readDockerfile } from '../dockerfile.ts';
import { committedPath, dockerfilePath } from '../reader/read.ts';
import { asList, asMapping, asText } from '../reader/values.ts';
import * as signs from './signs.ts';

export interface ServiceFacts {
  name: string;
  /** `support` is a database, a mail catcher or the like. `idle` ends by itself or has no replica. */
  kind: 'application' | 'proxy' | 'worker' | 'tool' | 'support' | 'idle';
  config: ComposeService;
  /** The TCP ports in its container, by where they are named. */
  published: number[];
  exposed: number[];
  inDockerfile: number[];
  /** The port of the URL that its health check asks for. */
  checked: number | undefined;
  /** Labels or variables ask a proxy to send it visitors. */
  route: { port: number | undefined; byHost: boolean } | undefined;
  /** Its image is known to expose nothing. */
  isBare: boolean;
  /** It runs PHP behind FastCGI, which only a web server can speak to. */
  isFastCgi: boolean;
  dependencies: Set<string>;
  /** For a proxy: its command, variables and mounted files, in which it names where it sends visitors. */
  proxySettings: string;
}

export async function describeServices(
  folder: string,
  config: ComposeConfig,
  jobs: string[] = [],
): Promise<ServiceFacts[]> {
  const awaited = awaitedToEnd(config);
  const described: ServiceFacts[] = [];
  for (const [name, service] of Object.entries(config.services)) {
    const dockerfile = await dockerfileOf(folder, service);
    const image = (service.build ? dockerfile?.base : service.image) ?? '';
    const isFastCgi = /fpm/.test(`${name} ${image}`) && !/nginx|apache|caddy/.test(image);
    // An image that is built on PHP's may add a web server.
    const isOnlyFastCgi = isFastCgi && (!service.build || /fpm/.test(name));
    const isOneShot = isNamedLikeOneShot(name) || awaited.includes(name) || jobs.includes(name);
    const kind =
      isOneShot || replicasOf(service) === 0 ? 'idle' : isOnlyFastCgi ? 'support' : kindOf(name, service, image);
    // A game or a torrent client takes one number for both protocols. So does HTTP/3, on a port for TLS.
    const udp = service.ports.flatMap(({ target, protocol }) => (protocol === 'udp' ? target : []));
    const isTcpAlone = (port: number) =>
      !udp.includes(port) || signs.tlsPorts.has(port) || signs.usualWebPorts.has(port);
    described.push({
      name,
      kind,
      config: service,
      published: service.ports
        .flatMap(({ target, protocol }) => (protocol === 'tcp' && target) || [])
        .filter(isTcpAlone),
      exposed: asList(service.expose)
        .flatMap((port) => Number(asText(port).replace(/\/tcp$/, '')) || [])
        .filter(isTcpAlone),
      inDockerfile: dockerfile?.ports.filter(Boolean) ?? [],
      checked: checkedPort(service),
      route: routeOf(service),
      isBare: signs.bareImage.test(image),
      isFastCgi,
      dependencies: dependenciesOf(config, name),
      proxySettings: kind === 'proxy' ? await proxySettings(folder, service) : '',
    });
  }
  return described;
}

export async function dockerfileOf(folder: string, { build }: ComposeService): Promise<DockerfileFacts | undefined> {
  const { dockerfile_inline, target } = asMapping(build);
  const path = dockerfilePath(build);
  const text = path ? await readCommitFile(folder, path) : asText(dockerfile_inline);
  return text ? readDockerfile(text, asText(target)) : undefined;
}

function kindOf(name: string, { build, image: named }: ComposeService, image: string): ServiceFacts['kind'] {
  const stock = build ? '' : signs.imageName(image);
  const isAny = (sign: RegExp) => sign.test(name) || sign.test(stock);
  if (isBackingImage(named) || isBackingImage(image) || isAny(signs.supporting) || signs.databaseName.test(name))
    return 'support';
  if (isAny(signs.tool)) return 'tool';
  // An image built on nginx is more often a site than a proxy, unless its name says so.
  if (signs.proxyImage.test(stock) || signs.proxyName.test(name)) return 'proxy';
  return signs.workerName.test(name) ? 'worker' : 'application';
}

function checkedPort({ healthcheck }: ComposeService): number | undefined {
  const test = asList(asMapping(healthcheck).test).map(asText).join(' ');
  const url = /(?:http:\/\/|\b(?:curl|wget)\b.*?\s)(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::(\d+))?/.exec(
    test.slice(0, 1_000),
  );
  return url ? Number(url[1] ?? 80) : undefined;
}

/** By the conventions of Traefik, caddy-docker-proxy and nginx-proxy. */
function routeOf({ labels, environment }: ComposeService): ServiceFacts['route'] {
  const label = (name: RegExp) => asText(Object.entries(asMapping(labels)).find(([key]) => name.test(key))?.[1]);
  const rule = label(/^traefik\.enable$/) === 'false' ? '' : label(/^traefik\.(http\.routers\..*|frontend)\.rule$/);
  const upstream = label(/^caddy(_\d+)?\.reverse_proxy$/);
  if (!rule && !upstream && !environment.VIRTUAL_HOST) return undefined;
  const port = label(/^traefik\.(http\..*\.server\.)?port$/) || /\d+/.exec(upstream)?.[0] || environment.VIRTUAL_PORT;
  return { port: Number(port) || undefined, byHost: !rule || rule.includes('Host') };
}

const mostSettingsFiles = 30;

async function proxySettings(folder: string, service: ComposeService): Promise<string> {
  const mounted = service.volumes.filter(({ type, target }) => type === 'bind' && /etc|conf|caddy/i.test(target));
  const places = [...mounted.map(({ source }) => source), service.build && asMapping(service.build).context];
  const texts = [...asList(service.command), ...Object.values(service.environment)].map(asText);
  for (const place of places.flatMap((path) => committedPath(path) ?? [])) {
    const names = place === '.' ? [] : await readdir(join(folder, place)).catch(() => ['']);
    for (const name of names.slice(0, mostSettingsFiles)) {
      // These are only hints, so a file that is too large or leads out of the commit is passed over.
      const bytes = await readCommitBytes(folder, join(place, name)).catch(() => undefined);
      texts.push(bytes?.toString().replace(/^[ \t]*#.*/gm, '') ?? '');
    }
  }
  return texts.join('\n');
}
