import type { Feature } from '../feature.ts';
import { askForDnsAccess, askForDnsRecord, dnsLookup } from './dns-commands.ts';
import { addDomain, listDomains, removeDomain } from './domain-commands.ts';
import { makePrivate, publicCheck, publish } from './publishing-commands.ts';
import { handlers } from './routes.ts';
import { setDnsRecord } from './set-dns-record.ts';
import { setPassword, setSnippet } from './site-commands.ts';

/** DNS records, and serving an application at its domains. */
export const domainsFeature = {
  commands: [
    dnsLookup,
    setDnsRecord,
    askForDnsAccess,
    askForDnsRecord,
    publish,
    makePrivate,
    listDomains,
    addDomain,
    removeDomain,
    setPassword,
    setSnippet,
    publicCheck,
  ],
  handlers,
} satisfies Feature;
