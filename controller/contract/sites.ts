/** What an application serves to the public: its domains, its password and its Caddy snippet. */

import { z } from 'zod';
import { domainInput } from './domains.ts';
import { labelled } from './field-labels.ts';
import { type Endpoint, endpointName } from './releases.ts';

/** A name, and optionally a path, that leads to an endpoint or redirects. */
export interface Domain {
  name: string;
  /** Such as /api, which also covers what is below it. */
  path?: string;
  /** The main one, if none is named. */
  endpoint?: Endpoint;
  /** The endpoint is asked for what follows the path. */
  stripPath?: boolean;
  redirect?: DomainPath;
}

export type DomainPath = Pick<Domain, 'name' | 'path'>;

export interface Site {
  /** None while the application is private. */
  domains: Domain[];
  /** Who signs in, if it has a password. */
  user: string | null;
  snippet: string | null;
}

/** A site that is still public, though its application has moved to another server or was removed. */
export interface LeftSite {
  stack: string;
  domains: string[];
  /** Its `publicPorts`. */
  ports: number[];
  /** Null if Hallvi has no way into that server. */
  server: { id: string; label: string } | null;
}

export const leftSiteLabel = ({ stack, domains, ports }: LeftSite): string =>
  [...domains, ...ports.map((port) => `port ${port} of ${stack}`)].join(', ');

export const privateSite: Site = { domains: [], user: null, snippet: null };
export const mostDomains = 50;

export const domainLabel = ({ name, path = '' }: DomainPath): string => name + path;
export const domainUrl = (domain: DomainPath): string => `https://${domainLabel(domain)}`;
export const namesOf = (domains: DomainPath[]): string[] => [...new Set(domains.map(({ name }) => name))];

/** Caddy matches paths in any case. */
export const isSameDomain = (a: DomainPath, b: DomainPath): boolean =>
  domainLabel(a).toLowerCase() === domainLabel(b).toLowerCase();

export const longestPathFirst = (domains: Domain[]): Domain[] =>
  domains.toSorted((a, b) => (b.path?.length ?? 0) - (a.path?.length ?? 0));

/** The one that answers a visit to `wanted`. */
export function domainFor(domains: Domain[], wanted: DomainPath): Domain | undefined {
  const asFolder = (domain: DomainPath) => `${domainLabel(domain).toLowerCase()}/`;
  return longestPathFirst(domains).find((domain) => asFolder(wanted).startsWith(asFolder(domain)));
}

/** The one that is the application's address. */
export function mainDomain(domains: Domain[]): Domain | undefined {
  const main = domains.filter(({ endpoint, redirect }) => !endpoint && !redirect);
  return main.find(({ path }) => !path) ?? main[0];
}

export function strandedDomains(domains: Domain[], recipe: { http?: boolean; endpoints?: Endpoint[] }): Domain[] {
  const kept = (recipe.endpoints ?? []).map(endpointName);
  return domains.filter(({ endpoint, redirect }) =>
    endpoint ? !kept.includes(endpointName(endpoint)) : !redirect && recipe.http === false,
  );
}

export function describeTarget({ endpoint, redirect, stripPath, path }: Domain): string {
  if (redirect) return `redirects to ${domainUrl(redirect)}`;
  return `leads to ${endpoint ? endpointName(endpoint) : 'the main endpoint'}${stripPath ? `, without ${path}` : ''}`;
}

/** Takes `example.com/api` as people type it. */
export const domainPathInput = labelled(
  { '': 'Domain' },
  z
    .string()
    .max(1_000)
    .transform((typed, context): DomainPath => {
      const text = typed.trim().replace(/^[<"'](.*)[>"']$/, '$1');
      const [, host = '', rest = ''] = /^(?:https?:\/\/)?([^/]*)(.*)$/is.exec(text) ?? [];
      const name = domainInput.safeParse(host);
      const path = rest.replace(/\/+\*?$/, '');
      for (const { message } of name.error?.issues ?? []) context.addIssue(message);
      if (!/^(?:\/(?!\.+(?:\/|$))[\w.~@+-]+)*$/.test(path))
        context.addIssue(`"${rest}" is not a plain path. Use letters, digits and . _ ~ @ + -, as in /api/v1.`);
      return { name: name.data ?? '', ...(path && { path }) };
    }),
);

export const siteUserInput = z
  .string()
  .trim()
  .regex(/^\w[\w.@+-]{0,63}$/, 'Give a user name of up to 64 letters, digits and . _ @ + -.');

/** bcrypt reads 72 bytes, and Caddy trims what it hashes. */
export const sitePasswordInput = z
  .string()
  .min(8, 'Give a password of at least 8 characters.')
  .refine((text) => new TextEncoder().encode(text).length <= 72, 'A password can have at most 72 bytes.')
  .refine(
    (text) => text === text.trim() && !/\p{Cc}/u.test(text),
    'A password cannot begin or end with a space, or hold a line break.',
  );

/** A stray closing brace would let the rest of a snippet apply to other applications. */
function bracesMatch(snippet: string): boolean {
  let depth = 0;
  for (const [token] of snippet.matchAll(/<<(\w+)\n.*?\n\s*\1|"(?:\\.|[^"\\])*"|`[^`]*`|#[^\n]*|\S+/gs)) {
    if (token === '{') depth++;
    if (token === '}' && --depth < 0) return false;
  }
  return depth === 0;
}

/** Empty for none. */
export const snippetInput = z
  .string()
  .max(10_000, 'A snippet can have at most 10,000 characters.')
  .transform((text) => text.replaceAll('\r\n', '\n').trim())
  .refine(bracesMatch, 'The braces of the snippet do not match. Give what goes inside a site’s block.');
