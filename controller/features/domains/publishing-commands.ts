import { z } from 'zod';
import { domainInput } from '../../contract/domains.ts';
import { type Domain, namesOf } from '../../contract/sites.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import { gatedCommand } from '../../operator/command.ts';
import { ask } from '../../operator/fields.ts';
import { asksUnlessBypass, asksWithCause } from '../../operator/gate.ts';
import { prepareChange } from './prepare-change.ts';
import { siteOf } from './queries.ts';
import { changingSite } from './run-change.ts';
import { checkFromOutside, planCheck } from './run-check.ts';

export const publish = gatedCommand({
  name: 'publish',
  description:
    'Serve the deployed application to everyone at its domains, over HTTPS, then run the public check. Their DNS must point at the server first. The list replaces the domains that it had, and the first becomes its address.',
  rules: asksUnlessBypass('It opens the application to the internet.'),
  slash: {
    words: '/publish',
    help: 'Serve it to everyone at the domains that you name',
    parse: (rest) => (rest ? { domains: rest.match(/[^\s,]+/g) } : undefined),
    usage: 'Write its domains after /publish, as in: /publish app.example.com',
    argument: ({ domains }) => domains.join(' '),
  },
  input: z.object({ domains: z.array(domainInput).min(1).max(10) }),

  prepare(input, context) {
    const names = [...new Set(input.domains)];
    const site = siteOf(context.store, context.application);
    const dropped = namesOf(site.domains).filter((name) => !names.includes(name));
    // A name that stays keeps its paths, and its redirects unless they lead to a name that goes.
    const domains = names.flatMap((name) => {
      const kept = site.domains.filter((domain) => domain.name === name);
      const isDead = ({ redirect }: Domain) => redirect && dropped.includes(redirect.name);
      return kept.length > 0 ? kept.map((each) => (isDead(each) ? { name, path: each.path } : each)) : { name };
    });
    return prepareChange(context, `Publish it at ${names.map((name) => `https://${name}`).join(' and ')}`, {
      domains,
    });
  },
  ...changingSite,
});

export const makePrivate = gatedCommand({
  name: 'make_private',
  description: 'Stop serving the application at its domains. Its private link and its DNS records stay.',
  rules: asksWithCause,
  slash: {
    words: '/unpublish',
    help: 'Make it private again',
  },
  input: z.object({ ask }),
  async prepare({ ask }, context) {
    return { ...(await prepareChange(context, 'Make it private', { domains: [] })), ask };
  },
  ...changingSite,
});

export const publicCheck = gatedCommand({
  name: 'public_check',
  description:
    "Visit the application from the owner's computer: DNS, the certificate that is served, HTTPS, the HTTP redirect, and which of the server's ports are open. It names the step that is wrong.",
  rules: asksWithCause,
  onlyReads: true,
  slash: {
    words: '/check-public',
    help: 'Check its domains and ports from outside',
  },
  input: z.object({ ask }),

  prepare({ ask }, { store, application }) {
    const plan = planCheck(store, application);
    const lines = [
      ...plan.domains.map((domain) => `Look up ${domain}, read its certificate, and fetch it over HTTPS and HTTP`),
      'List the ports that the server listens on, and try each from this computer',
    ];
    const preview = { intent: 'Check it from outside', target: hostLabel(plan.host), command: lines.join('\n') };
    return { plan, ask, preview: { ...preview, details: [], secrets: [], risks: [] } };
  },
  run: (plan, context) => checkFromOutside(plan, context, 0),
});
