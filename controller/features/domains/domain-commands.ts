/** Adding and removing one domain, path or redirect. */
import { z } from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { type Endpoint, endpointName } from '../../contract/releases.ts';
import {
  type Domain,
  describeTarget,
  domainFor,
  domainLabel,
  domainPathInput,
  isSameDomain,
} from '../../contract/sites.ts';
import { type CommandContext, gatedCommand, openCommand } from '../../operator/command.ts';
import { ask } from '../../operator/fields.ts';
import { asksUnlessBypass, asksWithCause } from '../../operator/gate.ts';
import { runningDeployment } from '../releases/running.ts';
import { prepareChange } from './prepare-change.ts';
import { siteOf } from './queries.ts';
import { changingSite } from './run-change.ts';

export const listDomains = openCommand({
  name: 'list_domains',
  description: 'The application’s domains, paths and redirects, with its password’s user and its Caddy snippet.',
  onlyReads: true,
  slash: {
    words: '/domain',
    help: 'List its domains, paths and redirects',
    usage: 'Send /domain alone for the list, or /domain add DOMAIN, or /domain remove DOMAIN.',
  },
  input: z.object({}),
  intent: () => 'List its domains',
  run(_input, { store, application }) {
    const { domains, user, snippet } = siteOf(store, application);
    const lines = [
      ...(domains.length > 0
        ? domains.map((domain) => `${domainLabel(domain)} ${describeTarget(domain)}.`)
        : ['It has no domain.']),
      ...(user ? [`Visitors sign in as ${user}.`] : []),
    ];
    return { status: 'succeeded', summary: lines.join('\n'), output: snippet ?? undefined };
  },
});

export const addDomain = gatedCommand({
  name: 'add_domain',
  description:
    'Add one domain or path to those that the application is served at, or change where it leads. It leads to the main endpoint unless you name another, or a redirect.',
  rules: asksUnlessBypass('It changes what the internet can reach.'),
  slash: {
    words: '/domain add',
    help: 'Add a domain, a path or a redirect',
    parse(rest) {
      const words = rest.split(/\s+/).filter((word) => word && word !== '--strip');
      const [domain, target, redirect, more] = words;
      if (!domain || more || (target === '--redirect') !== Boolean(redirect)) return undefined;
      return {
        domain,
        ...(redirect ? { redirect } : { endpoint: target }),
        stripPath: /(?:^|\s)--strip(?:\s|$)/.test(rest),
      };
    },
    usage:
      'Write /domain add DOMAIN[/PATH] [SERVICE[:PORT]] [--strip], or /domain add www.example.com --redirect example.com',
    argument: ({ domain, endpoint, redirect, stripPath }) =>
      [domainLabel(domain), endpoint, redirect && `--redirect ${domainLabel(redirect)}`, stripPath && '--strip']
        .filter(Boolean)
        .join(' '),
  },
  input: z.object({
    domain: domainPathInput.describe('Such as example.com or example.com/api.'),
    endpoint: z.string().max(200).optional().describe('SERVICE or SERVICE:PORT, from the recipe’s endpoints.'),
    stripPath: z.boolean().optional().describe('Ask the endpoint for what follows the path.'),
    redirect: domainPathInput.optional().describe('The domain, and optionally a path, to send visitors to.'),
  }),

  prepare({ domain: place, endpoint, stripPath, redirect }, context) {
    if (redirect && (endpoint || stripPath))
      throw new Refusal(400, 'A domain either redirects or leads to an endpoint. Give one of them.');
    if (stripPath && !place.path) throw new Refusal(400, `${place.name} has no path to strip.`);
    const domain: Domain = {
      ...place,
      endpoint: endpoint ? findEndpoint(context, endpoint) : undefined,
      stripPath: stripPath || undefined,
      redirect,
    };
    const site = siteOf(context.store, context.application);
    const old = site.domains.find((each) => isSameDomain(each, domain));
    const domains = old ? site.domains.map((each) => (each === old ? domain : each)) : [...site.domains, domain];
    refuseRedirectChains(domains);
    const intent = `${old ? 'Change' : 'Add'} ${domainLabel(domain)}, which ${describeTarget(domain)}`;
    return prepareChange(context, intent, { domains });
  },
  ...changingSite,
});

export const removeDomain = gatedCommand({
  name: 'remove_domain',
  description: 'Stop serving one domain, path or redirect of the application. The others and its DNS records stay.',
  rules: asksWithCause,
  slash: {
    words: '/domain remove',
    help: 'Remove a domain, a path or a redirect',
    parse: (rest) => (/^\S+$/.test(rest) ? { domain: rest } : undefined),
    usage: 'Write one domain after /domain remove, as in: /domain remove example.com/api',
    argument: ({ domain }) => domainLabel(domain),
  },
  input: z.object({ domain: domainPathInput, ask }),

  async prepare({ domain, ask }, context) {
    const site = siteOf(context.store, context.application);
    const domains = site.domains.filter((each) => !isSameDomain(each, domain));
    if (domains.length === site.domains.length)
      throw new Refusal(
        404,
        `This application has no domain ${domainLabel(domain)}. It has: ${domains.map(domainLabel).join(', ') || 'none'}.`,
      );
    refuseRedirectChains(domains);
    return {
      ...(await prepareChange(context, `Remove ${domainLabel(domain)}`, { domains })),
      ask,
    };
  },
  ...changingSite,
});

/** Gives undefined for the main endpoint. */
function findEndpoint({ store, application }: CommandContext, typed: string): Endpoint | undefined {
  const recipe = runningDeployment(store, application)?.release.recipe;
  if (!recipe) return undefined;
  const further = recipe.endpoints ?? [];
  const main = recipe.port ? `${recipe.service}:${recipe.port}` : recipe.service;
  if (typed === main || typed === recipe.service) return undefined;
  const [found, ...others] = further.filter((each) => typed === each.service || typed === endpointName(each));
  if (found && others.length === 0) return found;
  const names = [main, ...further.map(endpointName)].join(', ');
  throw new Refusal(
    409,
    found
      ? `${typed} has several endpoints. Name one of: ${names}.`
      : `The running release has no endpoint "${typed}". It has: ${names}. Add one to "endpoints" in the recipe, and deploy.`,
  );
}

/** Browsers remember a permanent redirect, so a loop would outlast its fix. */
function refuseRedirectChains(domains: Domain[]): void {
  for (const domain of domains) {
    const next = domain.redirect && domainFor(domains, domain.redirect);
    if (next?.redirect)
      throw new Refusal(
        409,
        `${domainLabel(domain)} would redirect to ${domainLabel(next)}, which redirects too. Lead it to where visitors should end up.`,
      );
  }
}
