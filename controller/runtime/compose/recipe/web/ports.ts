/** Which of a service's ports answers visitors. */
import { asText } from '../reader/values.ts';
import type { ServiceFacts } from './services.ts';
import {
  developmentPorts,
  imageName,
  otherProtocols,
  pagePorts,
  plainTwins,
  tlsPorts,
  usualWebPorts,
} from './signs.ts';

export const mayBeHttp = (port: number): boolean => !otherProtocols.has(port) && !tlsPorts.has(port);

export const declaredPorts = ({ published, exposed, inDockerfile }: ServiceFacts): number[] => [
  ...new Set([...published, ...exposed, ...inDockerfile]),
];

export function speaksNoHttp(service: ServiceFacts): boolean {
  const declares = declaredPorts(service).length > 0 || service.config.ports.some(({ protocol }) => protocol === 'udp');
  const mayAnswer = declaredPorts(service).some((port) => mayBeHttp(port) || tlsPorts.has(port));
  return declares && !mayAnswer && !service.route && !service.checked;
}

/** One port if that is plain, and otherwise all that might. None leaves it to the image. */
export function likelyPorts(service: ServiceFacts): number[] {
  const { route, published, exposed, inDockerfile, config } = service;
  if (route?.port) return [route.port];
  const usual = pagePorts.get(imageName(config.image));
  // A command may move that port, or close it.
  if (usual && !/--(bind|http-disabled)\b/.test(String(config.command))) return [usual];
  const lists = [published, exposed, inDockerfile].map((ports) => [...new Set(ports.filter(mayBeHttp))]);
  const usable = (port: number) => !developmentPorts.has(port);
  const ports = lists.find((list) => list.some(usable))?.filter(usable) ?? lists.find((list) => list.length > 0) ?? [];
  return (
    hintsOf(service)
      .map((hint) => ports.filter(hint))
      .find((found) => found.length === 1) ?? ports
  );
}

/** Beside TLS on 9443, plain HTTP is on 9000 or near it. Gives that port if the only one named is far from it. */
export function unpublishedTwin(service: ServiceFacts): number | undefined {
  const [port, other] = likelyPorts(service);
  if (!port || other || service.route || port === service.checked || hintsOf(service).some((hint) => hint(port)))
    return undefined;
  const twins = service.published.flatMap((each) => plainTwins.get(each) ?? []);
  return twins.some((twin) => Math.floor(twin / 1_000) === Math.floor(port / 1_000)) ? undefined : twins[0];
}

/** The signs that a port is the one for visitors, strongest first. */
function hintsOf({ config, checked }: ServiceFacts): ((port: number) => boolean)[] {
  const mapped = (test: (entry: (typeof config.ports)[number]) => boolean) => (port: number) =>
    config.ports.some((entry) => entry.target === port && test(entry));
  return [
    mapped(({ app_protocol, name }) => /^(http|web)$/i.test(asText(app_protocol ?? name))),
    mapped((entry) => entry.published === '80'),
    (port: number) => port === Number(config.environment.PORT),
    (port: number) => port === 80,
    // A health check on an unusual port may be asking a management server.
    (port: number) => port === checked && usualWebPorts.has(port),
  ];
}
