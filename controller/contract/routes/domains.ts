import { z } from 'zod';
import type { Access, ListeningPort } from '../access.ts';
import type { DnsLookup, DnsRecord, DomainSettings } from '../domains.ts';
import { dnsAccessInput, domainInput, domainSettingsInput } from '../domains.ts';
import type { Routes } from '../route.ts';
import { json, ownerApplication, ownerPrefix } from '../route.ts';
import { sitePasswordInput } from '../sites.ts';

export const domainRoutes = {
  settings: { method: 'GET', path: `${ownerPrefix}/domains/settings`, answer: json<DomainSettings>() },
  saveSettings: { method: 'PUT', path: `${ownerPrefix}/domains/settings`, body: domainSettingsInput },
  lookUp: {
    method: 'GET',
    path: `${ownerPrefix}/domains/lookup`,
    query: z.object({ name: domainInput }),
    answer: json<DnsLookup>(),
  },
  giveDnsAccess: { method: 'POST', path: `${ownerApplication}/dns-access`, body: dnsAccessInput },
  checkDnsRecords: {
    method: 'POST',
    path: `${ownerApplication}/dns-records/look`,
    answer: json<{ instead: DnsRecord[] }>(),
  },
  access: {
    method: 'GET',
    path: `${ownerApplication}/access`,
    answer: json<Access>(),
    refreshOn: ['application', 'settings'],
  },
  /** Keeps it for `set_password`, so that it never stands in a conversation. */
  givePassword: {
    method: 'PUT',
    path: `${ownerApplication}/access/password`,
    body: z.object({ password: sitePasswordInput }),
  },
  ports: { method: 'GET', path: `${ownerApplication}/access/ports`, answer: json<{ ports: ListeningPort[] }>() },
} as const satisfies Routes;
