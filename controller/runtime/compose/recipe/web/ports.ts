/** Which of a service's ports answers visitors. */
import { asText } from '../reader/values.ts';
import type { ServiceFacts } from './services.ts';
import { developmentPorts, otherProtocols, tlsPorts, usualWebPorts } from './signs.ts';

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
  const { route, published, exposed, inDockerfile, checked, config } = service;
  if (route?.port) return [route.port];
  const lists = [published, exposed, inDockerfile].map((ports) => [...new Set(ports.filter(mayBeHttp))]);
  const usable = (port: number) => !developmentPorts.has(port);
  const ports = lists.find((list) => list.some(usable))?.filter(usable) ?? lists.find((list) => list.length > 0) ?? [];
  const mapped = (test: (entry: (typeof config.ports)[number]) => boolean) => (port: number) =>
    config.ports.some((entry) => entry.target === port && test(entry));
  const hints = [
    mapped(({ app_protocol, name }) => /^(http|web)$/i.test(asText(app_protocol ?? name))),
    mapped((entry) => entry.published === '80'),
    (port: number) => port === Number(config.environment.PORT),
    (port: number) => port === 80,
    // A health check on an unusual port may be asking a management server.
    (port: number) => port === checked && usualWebPorts.has(port),
  ];
  return hints.map((hint) => ports.filter(hint)).find((found) => found.length === 1) ?? ports;
}
