/** A deployed application keeps its web service until the owner names another, whatever inference now says. */
import type { Endpoint } from '../../../../contract/releases.ts';
import type { LoneBuild, Template } from '../../release.ts';
import { type Choice, chooseEndpoint, type Known } from './choose.ts';
import { declaredPorts } from './ports.ts';
import type { ServiceFacts } from './services.ts';

/** Of the last release that went live. No port means the one that its image exposes. */
export interface Deployed {
  service: string;
  port?: number;
  http?: boolean;
  endpoints?: Endpoint[];
  build?: LoneBuild;
  template?: Template;
}

/** `note` tells the owner where the choice is not what a first deploy would make, or not what is deployed. */
export function chooseOrKeep(
  services: ServiceFacts[],
  known: Known,
  deployed?: Deployed,
): { choice: Choice; note?: string } {
  const fresh = chooseEndpoint(services, known);
  const freshService = fresh.kind === 'found' ? fresh.endpoint.service : undefined;
  if (!deployed || known.http === false || (known.service && known.service !== deployed.service))
    return { choice: fresh };
  const kept = services.find(({ name }) => name === deployed.service);
  if (!kept && known.hasUnreadFiles)
    return { choice: chooseEndpoint(services, { ...deployed, port: known.port ?? deployed.port }) };
  if (deployed.http === false) {
    const gainsHttp = known.http || (fresh.kind === 'found' && fresh.endpoint.port !== null);
    return { choice: kept && !gainsHttp ? { kind: 'no-http', service: kept.name } : fresh };
  }
  if (!kept) {
    const moves = freshService && freshService !== deployed.service;
    const note = `Visitors now go to ${freshService}, because this commit has no service ${deployed.service}.`;
    return { choice: fresh, note: moves ? note : undefined };
  }

  const declared = declaredPorts(kept);
  const portStays = deployed.port ? declared.includes(deployed.port) : declared.length === 0 && !kept.route?.port;
  const choice: Choice =
    portStays || known.port
      ? { kind: 'found', endpoint: { service: kept.name, port: known.port ?? deployed.port ?? null } }
      : freshService === kept.name
        ? fresh
        : chooseEndpoint(services, { ...known, service: kept.name, http: true });
  const note = `Visitors stay with ${kept.name}, as in the last release, though ${freshService} now looks like the web service. To switch, set the web service in the recipe.`;
  return { choice, note: freshService && freshService !== kept.name ? note : undefined };
}
