/** Sites that are still public on a server that their application has left. */
import { domainUrl, type LeftSite, mainDomain, namesOf, privateSite } from '../../contract/sites.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import type { ServedSite } from '../../runtime/compose/proxy/exposure.ts';
import { type Application, changeApplication, getApplication, listApplications } from '../../store/applications.ts';
import { listServers } from '../../store/servers.ts';
import type { Store } from '../../store/store.ts';
import { findStack } from '../releases/queries.ts';
import { runningDeployment, serverOf } from '../releases/running.ts';
import { deleteSite, type ListedSite, listSites, type StoredSite, saveLeftPorts, saveSite, siteOf } from './queries.ts';

export function listLeftSites(store: Store): ListedSite[] {
  return listSites(store).filter(({ domains, leftPorts, applicationId, server }) => {
    const host = applicationId && getApplication(store, applicationId).host;
    return domains.length + leftPorts.length > 0 && !(host && serverOf(host) === server);
  });
}

export function leftSiteView(store: Store, { stack, domains, leftPorts, server }: ListedSite): LeftSite {
  const found = listServers(store).findLast(({ host }) => serverOf(host) === server);
  return {
    stack,
    domains: namesOf(domains),
    ports: leftPorts,
    server: found ? { id: found.id, label: found.name ?? hostLabel(found.host) } : null,
  };
}

/** Keeps the sites that a server was seen to serve and the store has no record of. */
export function keepUnknownSites(store: Store, server: string, served: ServedSite[]): void {
  const known = [
    ...listSites(store).flatMap((site) => (site.server === server ? site.stack : [])),
    ...listApplications(store).flatMap(
      ({ id, host }) => (host && serverOf(host) === server && findStack(store, id)?.name) || [],
    ),
  ];
  for (const { stack, names } of served.filter((each) => !known.includes(each.stack)))
    saveSite(store, { ...privateSite, server, stack, applicationId: null, domains: names.map((name) => ({ name })) });
}

/** Call it before an application moves or is removed, while its release is still known. */
export function keepLeftPorts(store: Store, application: Application): void {
  const ports = runningDeployment(store, application)?.release.recipe.publicPorts ?? [];
  const stack = findStack(store, application.id)?.name;
  if (application.host?.kind !== 'ssh' || !stack) return;
  const place = { server: serverOf(application.host), stack };
  if (ports.length > 0) saveSite(store, { ...siteOf(store, application), ...place, applicationId: application.id });
  saveLeftPorts(store, place, ports);
}

/** The password and the snippet are kept, in case the application moves back. */
export function forgetSite(store: Store, site: StoredSite): void {
  store.write(() => {
    if (!site.applicationId) return deleteSite(store, site.server, site.stack);
    updateAddress(store, site.applicationId);
    saveSite(store, { ...site, domains: [] });
    saveLeftPorts(store, site, []);
  });
}

/** Call it after a move. If the address still led to the old server, the checks would pass there. */
export function updateAddress(store: Store, applicationId: string): void {
  const application = getApplication(store, applicationId);
  const left = listLeftSites(store).flatMap((site) => (site.applicationId === applicationId ? site.domains : []));
  if (application.address && !namesOf(left).includes(new URL(application.address).hostname)) return;
  const main = mainDomain(siteOf(store, application).domains);
  changeApplication(store, applicationId, { address: main ? domainUrl(main) : null });
}
