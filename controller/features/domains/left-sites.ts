/** Sites that are still public on a server that their application has left. */
import { randomUUID } from 'node:crypto';
import { Refusal } from '../../contract/refusal.ts';
import { domainUrl, type LeftSite, mainDomain, namesOf, privateSite } from '../../contract/sites.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import { LostContact, removeJob, runJob } from '../../hosts/job.ts';
import type { Services } from '../../operator/command.ts';
import { describeJobEnd } from '../../operator/job-result.ts';
import { publishingScript } from '../../runtime/compose/edge.ts';
import type { ServedSite } from '../../runtime/compose/exposure.ts';
import { changeApplication, getApplication, listApplications } from '../../store/applications.ts';
import { listServers, type Server } from '../../store/servers.ts';
import { domainSettings } from '../../store/settings.ts';
import type { Store } from '../../store/store.ts';
import { findStack } from '../releases/queries.ts';
import { serverOf } from '../releases/running.ts';
import { refuseWhileOldCallsWait } from './prepare-change.ts';
import { deleteSite, listSites, type StoredSite, saveSite, siteOf } from './queries.ts';

const timeoutSeconds = 300;

export function listLeftSites(store: Store): StoredSite[] {
  return listSites(store).filter(({ domains, applicationId, server }) => {
    const host = applicationId && getApplication(store, applicationId).host;
    return domains.length > 0 && !(host && serverOf(host) === server);
  });
}

export function leftSiteView(store: Store, { stack, domains, server }: StoredSite): LeftSite {
  const found = listServers(store).findLast(({ host }) => serverOf(host) === server);
  return {
    stack,
    domains: namesOf(domains),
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

/** It may have no conversation to wait in, so the owner's own request is the approval. Its containers and data stay. */
export async function takeDown(services: Services, { host }: Server, stack: string, quit: AbortSignal): Promise<void> {
  const { store, hosts } = services;
  const site = listLeftSites(store).find((each) => each.server === serverOf(host) && each.stack === stack);
  if (!site || host.kind !== 'ssh')
    throw new Refusal(404, 'No such site was left on this server. It may be down already.');
  refuseWhileOldCallsWait(services, host);

  const command = publishingScript({ stack, site: privateSite, settings: domainSettings(store) });
  const job = { id: randomUUID(), host: hosts.open(host), timeoutSeconds, graceSeconds: 120, asRoot: false };
  let output = () => ({ text: '' });
  const watch = { stop: new AbortController().signal, quit, onOutput: (read: typeof output) => (output = read) };
  const end = await runJob(job, { command, secrets: {} }, watch).catch((error) =>
    error instanceof LostContact ? ({ kind: 'unknown', reason: error.message } as const) : Promise.reject(error),
  );
  const { status, summary } = describeJobEnd(end, timeoutSeconds);
  if (end.kind === 'exited') await removeJob(job, quit).catch(() => {});
  if (status !== 'succeeded')
    throw new Refusal(409, `The site may still be public. ${output().text.trim() || summary}`);
  forgetSite(store, site);
}

export function forgetSite(store: Store, { server, stack, applicationId }: StoredSite): void {
  store.write(() => {
    if (applicationId) updateAddress(store, applicationId);
    deleteSite(store, server, stack);
  });
}

/** After a move. A site that was left must not answer for the application, which would then look well. */
export function updateAddress(store: Store, applicationId: string): void {
  const application = getApplication(store, applicationId);
  const left = listLeftSites(store).flatMap((site) => (site.applicationId === applicationId ? site.domains : []));
  if (application.address && !namesOf(left).includes(new URL(application.address).hostname)) return;
  const main = mainDomain(siteOf(store, application).domains);
  changeApplication(store, applicationId, { address: main ? domainUrl(main) : null });
}
