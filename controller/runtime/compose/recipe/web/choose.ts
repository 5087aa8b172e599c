/** Chooses the service and port that answer visitors. It chooses only what is plain, and otherwise gives the options. */
import type { MainEndpoint } from '../../../../contract/releases.ts';
import { declaredPorts, likelyPorts, mayBeHttp, speaksNoHttp, unpublishedTwin } from './ports.ts';
import type { ServiceFacts } from './services.ts';
import { apiName, applicationName, frontName, sideName } from './signs.ts';
import type { Unbuilt } from './unbuilt.ts';

/** An endpoint, or the options to put to the owner. `none` means that nothing in the stack seems to speak HTTP, though something might. */
export type Choice =
  | { kind: 'found'; endpoint: MainEndpoint }
  | { kind: 'no-http'; service: string }
  | { kind: 'several' | 'none'; reason: string; options: MainEndpoint[] };

export interface Known {
  service?: string;
  port?: number;
  http?: boolean;
  /** The endpoints that a template names, with the main one first. */
  declared?: MainEndpoint[];
  /** What the repository has that no service builds, and that may be the application. */
  unbuilt?: Unbuilt;
  /** The stack has services that only the server can read. */
  hasUnreadFiles?: boolean;
}

const names = (services: ServiceFacts[]) => services.map(({ name }) => name).join(', ');
const only = <Item>(items: Item[]) => (items.length === 1 ? items[0] : undefined);

export function chooseEndpoint(services: ServiceFacts[], known: Known): Choice {
  const main = known.http === false && (known.service ?? mainService(services));
  if (main) return { kind: 'no-http', service: main };
  const declared = known.declared?.find(({ service }) => service === (known.service ?? service));
  if (declared) return found(declared.service, known.port ?? declared.port ?? undefined);
  if (known.service) {
    const service = services.find(({ name }) => name === known.service);
    if (service && known.http === undefined && speaksNoHttp(service)) return { kind: 'no-http', service: service.name };
    return service ? withPort(service, known.port) : found(known.service, known.port);
  }
  const possible = services.filter(
    (it) => it.kind !== 'support' && it.kind !== 'idle' && !it.config.network_mode && !speaksNoHttp(it),
  );
  if (known.hasUnreadFiles)
    return several(
      possible,
      'The Compose file takes in another from outside the repository, which may have the web service.',
    );
  const edge = possible.find(answersOnlyItsDomain(services));
  const others = possible.filter((it) => it !== edge);
  if (edge && (others.length > 0 || services.some(({ isFastCgi }) => isFastCgi))) return behind(edge, others, known);
  return among(possible, known) ?? withoutWebService(services, known);
}

const found = (service: string, port: number | undefined): Choice => ({
  kind: 'found',
  endpoint: { service, port: port ?? null },
});

function optionsOf(services: ServiceFacts[]): MainEndpoint[] {
  return services.flatMap((service) => {
    const ports = [likelyPorts(service), declaredPorts(service)].find((list) => list.length > 0) ?? [null];
    return ports.slice(0, 10).map((port) => ({ service: service.name, port }));
  });
}

const several = (services: ServiceFacts[], reason?: string): Choice => ({
  kind: 'several',
  reason: reason ?? `Any of these services might be the one that answers visitors: ${names(services)}.`,
  options: optionsOf(services),
});

/** With no application that answers HTTP: a bot or a game server, or a stack of supporting services alone. */
function withoutWebService(services: ServiceFacts[], known: Known): Choice {
  const own = services.filter(({ kind }) => kind !== 'support' && kind !== 'idle');
  const onHost = own.filter(({ config }) => config.network_mode === 'host');
  const reachable = services.filter(({ kind, config }) => kind !== 'idle' && !config.network_mode);
  const main = mainService(own);
  const isPlain = !known.unbuilt;
  // A missing port says nothing of a service that is on the server's own network, or is named as a site is.
  const mayAnswer = onHost.length > 0 || own.some((it) => isNamedLikeSite(it) && !speaksNoHttp(it));
  if (isPlain && main && known.http === undefined && !mayAnswer) return { kind: 'no-http', service: main };
  const sole = known.http && only(own.filter((it) => reachable.includes(it)));
  if (sole) return withPort(sole, known.port);
  const lone = only(reachable.filter((it) => !it.isFastCgi && it.published.concat(it.exposed).some(mayBeHttp)));
  if (isPlain && !main && lone) return withPort(lone, known.port);

  const has = services.length > 0 ? ` (it has ${names(services)})` : '';
  const why = onHost.length > 0 ? ` The proxy cannot reach ${names(onHost)}, because of "network_mode: host".` : '';
  return {
    kind: 'none',
    reason: `looks like one that answers visitors${has}.${why}`,
    options: optionsOf(reachable.filter((it) => !speaksNoHttp(it))),
  };
}

const isNamedLikeSite = ({ name }: ServiceFacts) => frontName.test(name) || apiName.test(name);

/** Of a stack that answers no HTTP: its own code before what supports it, and of those the one that needs the most. */
export function mainService(services: ServiceFacts[]): string | undefined {
  const order = ['application', 'worker', 'proxy', 'tool', 'support'];
  const running = services.filter(({ kind }) => kind !== 'idle');
  return running.sort(
    (a, b) => order.indexOf(a.kind) - order.indexOf(b.kind) || b.dependencies.size - a.dependencies.size,
  )[0]?.name;
}

function withPort(service: ServiceFacts, given: number | undefined): Choice {
  const ports = given ? [given] : likelyPorts(service);
  const declared = declaredPorts(service);
  const twin = given ? undefined : unpublishedTwin(service);
  if (twin)
    return {
      kind: 'several',
      reason: `${service.name} seems to serve its pages with TLS, and its port ${ports[0]} may be for something else.`,
      options: [twin, ...ports].map((port) => ({ service: service.name, port })),
    };
  if (ports.length === 1 || declared.length === 0) return found(service.name, ports[0]);
  if (ports.length > 1)
    return several(
      [service],
      `${service.name} has several ports, and any might answer visitors: ${ports.slice(0, 10).join(', ')}.`,
    );
  if (service.checked) return found(service.name, service.checked);
  return several(
    [service],
    `${service.name} has no port that is usually plain HTTP: ${declared.slice(0, 10).join(', ')}.`,
  );
}

/** A proxy that ends TLS only redirects on port 80, and one that routes by host name has nothing for the private link. */
const answersOnlyItsDomain = (services: ServiceFacts[]) => (proxy: ServiceFacts) =>
  proxy.kind === 'proxy' &&
  (proxy.config.ports.some(({ target, published }) => target === 443 || published === '443') ||
    (proxy.published.length > 0 && services.some(({ route }) => route?.byHost)));

/** Hallvi's proxy takes the place of the stack's, if all that one does is pass visitors on to one service. */
function behind(proxy: ServiceFacts, others: ServiceFacts[], known: Known): Choice {
  const upstreams = new Map<string, number | undefined>();
  const upstream =
    /(?:https?:\/\/|\b(?:reverse_proxy|server|to)[ =]+(?:[/@*]\S* +)?)([\w.-]+)(?![\w.-]|:\/\/)(?::(\d+))?/g;
  for (const [, name = '', port] of proxy.proxySettings.matchAll(upstream))
    upstreams.set(name, upstreams.get(name) ?? (Number(port) || undefined));
  const routed = others.flatMap((service) => {
    const alias = [service.name, service.config.container_name ?? ''].find((name) => upstreams.has(name));
    if (service.route || !alias) return service.route ? service : [];
    return { ...service, route: { port: upstreams.get(alias), byHost: true } };
  });
  const sites = routed.filter(({ kind }) => kind !== 'tool');
  const servesItself = /\b(file_server|try_files|php_fastcgi|fastcgi_pass|uwsgi_pass)\b/.test(proxy.proxySettings);
  const reason = `${proxy.name} is the stack’s own proxy, and may only redirect a visitor who comes without TLS. Hallvi cannot tell whether one service behind it can take its place.`;
  const question = several([...(sites.length > 0 ? sites : others), proxy], reason);
  if (servesItself || sites.length > 1) return question;
  const awaited = others.filter(({ name }) => proxy.dependencies.has(name));
  const candidates = [sites, routed, awaited].find((list) => list.length > 0) ?? others;
  const choice =
    (candidates === awaited && awaited.length > 1) || candidates.some(isUnprovenFastCgi)
      ? undefined
      : among(candidates, known);
  return choice ?? question;
}

const isUnprovenFastCgi = (service: ServiceFacts) =>
  service.isFastCgi && likelyPorts(service).every((port) => port === 9000);

/** The signs that a service takes visitors, strongest first. */
const evidence: ((service: ServiceFacts) => unknown)[] = [
  (it) => it.kind === 'proxy' && it.published.length > 0 && it.dependencies.size > 0,
  (it) => it.kind === 'proxy' && it.config.ports.some(({ published }) => published === '80'),
  (it) => it.route,
  (it) => it.published.some(mayBeHttp) || it.config.ports.some(({ target }) => target === 0),
  (it) => declaredPorts(it).length > 0 || (it.kind === 'proxy' && it.dependencies.size > 0),
];

function among(possible: ServiceFacts[], known: Known): Choice | undefined {
  const main = possible.filter(({ kind }) => kind === 'application' || kind === 'proxy');
  const rest = possible.filter((it) => !main.includes(it));
  const strongest = (services: ServiceFacts[]) =>
    evidence.map((test) => services.filter(test)).find((list) => list.length > 0);
  const silent = main.filter(({ isBare }) => known.http || !isBare);
  const withPorts = strongest(rest)?.filter(({ kind }) => kind === 'tool' || silent.length === 0) ?? [];

  // A tool with a port may be the site, or may stand beside an application that names none.
  if (!strongest(main) && withPorts.length > 0 && (main.length > 0 || known.unbuilt))
    return several(
      [...main, ...withPorts],
      main.length > 0
        ? undefined
        : `${names(withPorts)} may be only a tool, since no service builds the repository’s ${known.unbuilt?.file}.`,
    );
  const candidates = strongest(main) ?? [withPorts, silent].find((list) => list.length > 0);
  if (!candidates) return undefined;
  const chosen = only(candidates) ?? inFront(candidates);
  return chosen ? withPort(chosen, known.port) : several(candidates);
}

/** By name, or as the one that depends on all the others. Where those two disagree, only a name such as `web` decides. */
function inFront(candidates: ServiceFacts[]): ServiceFacts | undefined {
  const main = candidates.filter(({ name }) => !sideName.test(name));
  const named = (sign: RegExp) => main.filter(({ name }) => sign.test(name));
  const top = main.find(
    (it) =>
      main.every((other) => other === it || it.dependencies.has(other.name)) &&
      it.dependencies.size > 0 &&
      candidates.some(({ name }) => it.dependencies.has(name)),
  );
  const fronts = named(frontName);
  if (top?.kind === 'proxy' || (top && fronts.includes(top))) return top;
  if (fronts.length > 0) return only(fronts);
  const application = only(named(applicationName));
  return top && application && top !== application ? undefined : (top ?? application);
}
