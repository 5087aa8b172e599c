import { X509Certificate } from 'node:crypto';
import { providers } from '../../contract/connections.ts';
import { Refusal } from '../../contract/refusal.ts';
import { domainRoutes } from '../../contract/routes/domains.ts';
import { namesOf } from '../../contract/sites.ts';
import { answerCards } from '../../operator/cards.ts';
import { markConnection, openConnection } from '../../providers/connections.ts';
import { lookUp } from '../../providers/dns/lookup.ts';
import { findZone } from '../../providers/dns/zones.ts';
import { readExposure } from '../../runtime/compose/proxy/exposure.ts';
import { domainSettings, writeSetting } from '../../store/settings.ts';
import { applicationOf, handle } from '../feature.ts';
import { linkUrl, runningLinks } from '../releases/links/addresses.ts';
import { serverOf } from '../releases/running.ts';
import { checkForRecords } from './dns-watch.ts';
import { keepUnknownSites, leftSiteView, listLeftSites } from './left-sites.ts';
import { lastPublicCheck, siteOf } from './queries.ts';
import { typedPassword } from './site-commands.ts';

export const handlers = [
  handle(domainRoutes.settings, (_request, { store }) => domainSettings(store)),
  handle(domainRoutes.saveSettings, async ({ body }, { store }) => {
    const settings = await body();
    try {
      for (const pem of settings.rootCertificates?.split(/(?=-----BEGIN)/) ?? []) new X509Certificate(pem);
    } catch {
      throw new Refusal(400, 'One of the root certificates cannot be read. Copy it again, whole.');
    }
    writeSetting(store, 'domains', settings);
  }),
  handle(domainRoutes.lookUp, ({ query, signal }, { store }) =>
    lookUp(query().name, domainSettings(store).resolvers, signal),
  ),
  handle(domainRoutes.giveDnsAccess, async (request, backend) => {
    const { store, operator } = backend;
    const { id } = applicationOf(request, backend);
    const { domain, through } = await request.body();
    if (through !== 'hand') {
      const api = openConnection(backend, markConnection(store, through), request.signal);
      if (!(await findZone(through, api, domain)))
        throw new Refusal(
          409,
          `The ${api.title} token opens no zone for ${domain}. Use a token that does, or add the record by hand.`,
        );
    }
    const answer =
      through === 'hand'
        ? `The owner will add the DNS records of ${domain} by hand. Use ask_for_dns_record.`
        : `${providers[through].title} is connected, and manages the DNS of ${domain}. Use set_dns_record.`;
    store.write(() => answerCards(store, operator, id, { kind: 'dns-access', domain }, answer));
  }),
  handle(domainRoutes.checkDnsRecords, async (request, backend) => ({
    instead: await checkForRecords(backend, backend.operator, applicationOf(request, backend).id, request.signal),
  })),
  handle(domainRoutes.access, (request, backend) => {
    const { store } = backend;
    const application = applicationOf(request, backend);
    const site = siteOf(store, application);
    const leftSites = listLeftSites(store)
      .filter(({ applicationId }) => applicationId === application.id)
      .map((each) => leftSiteView(store, each));
    const { mainPort, further } = runningLinks(store, application);
    const endpoints = further.map(({ linkPort, ...endpoint }) => ({ ...endpoint, url: linkUrl(linkPort) }));
    return {
      domains: namesOf(site.domains),
      site,
      leftSites,
      check: lastPublicCheck(store, application),
      privateLink: mainPort ? linkUrl(mainPort) : null,
      endpoints,
    };
  }),
  handle(domainRoutes.givePassword, async (request, backend) => {
    backend.vault.put(...typedPassword(applicationOf(request, backend).id), (await request.body()).password);
  }),
  // One of the built-in read-only checks. Trying the ports from outside is the public check, which is gated.
  handle(domainRoutes.ports, async (request, backend) => {
    const { host } = applicationOf(request, backend);
    if (host?.kind !== 'ssh') return { ports: [] };
    const { ports, sites } = await readExposure(backend.hosts.open(host), request.signal);
    keepUnknownSites(backend.store, serverOf(host), sites);
    return { ports };
  }),
];
