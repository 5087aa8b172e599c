/** The endpoints besides the main one. Each must answer before a release takes traffic, so a guess is not enough. */
import { type Endpoint, endpointName, type MainEndpoint } from '../../../../contract/releases.ts';
import type { Known } from './choose.ts';
import type { Deployed } from './keep.ts';
import { likelyPorts } from './ports.ts';
import type { ServiceFacts } from './services.ts';
import { apiName, usualWebPorts } from './signs.ts';

export function furtherEndpoints(
  services: ServiceFacts[],
  main: MainEndpoint,
  known: Known,
  deployed: Deployed | undefined,
): Endpoint[] | undefined {
  const declared = known.declared?.flatMap(({ service, port }) =>
    port && (service !== main.service || (main.port && port !== main.port)) ? { service, port } : [],
  );
  if (declared && known.declared?.length)
    return [...new Map(declared.map((each) => [endpointName(each), each])).values()];
  // An endpoint's port is no longer published, and the owner of an application that runs without any may rely on it.
  if (known.service || (deployed && !deployed.endpoints)) return undefined;

  const web = services.find(({ name }) => name === main.service);
  return services.flatMap((service) => {
    const isBehindWeb =
      web?.kind === 'proxy' &&
      (service.route || web.dependencies.has(service.name) || web.proxySettings.includes(service.name));
    const port = service !== web && service.kind === 'application' && !isBehindWeb && visitedPort(service);
    return port && !service.config.network_mode ? { service: service.name, port } : [];
  });
}

/** A route asks for it, or it is published and known to be HTTP. */
function visitedPort(service: ServiceFacts): number | undefined {
  const { name, route, published, checked } = service;
  const [port, other] = likelyPorts(service);
  if (!port || other) return undefined;
  const isHttp = port === checked || (apiName.test(name) && usualWebPorts.has(port));
  return route || (published.includes(port) && isHttp) ? port : undefined;
}
