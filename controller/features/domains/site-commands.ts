/** The password and the Caddy snippet, which hold for all of an application's domains. */
import { z } from 'zod';
import { parseInput, secretName } from '../../contract/inputs.ts';
import { Refusal } from '../../contract/refusal.ts';
import { sitePasswordInput, siteUserInput, snippetInput } from '../../contract/sites.ts';
import { type CommandContext, gatedCommand } from '../../operator/command.ts';
import { asksUnlessBypass } from '../../operator/gate.ts';
import { storedValues } from '../../vault/environment.ts';
import { prepareChange } from './prepare-change.ts';
import { siteOf } from './queries.ts';
import { changingSite } from './run-change.ts';

/** Where the vault keeps the password that the owner last typed under Domains. No release gets it. */
export const typedPassword = (applicationId: string) => [`site ${applicationId}`, 'site password'] as const;

export const setPassword = gatedCommand({
  name: 'set_password',
  description:
    'Make visitors to the application’s domains sign in, with HTTP basic authentication. Without a user, it turns that off. It can be set before publishing.',
  rules: asksUnlessBypass('It changes who can reach the application.'),
  slash: {
    words: '/password',
    help: 'Ask visitors for a password, or stop asking',
    // Only a secret's name fits, so that a password typed here by mistake is not taken for one.
    parse: (rest) => (rest === 'off' ? {} : /^(?<user>\S+)\s+(?<secret>[A-Z_][A-Z\d_]*)$/.exec(rest)?.groups),
    usage:
      'Set it in the application’s Settings, under Domains, or name the secret that holds it, as in: /password admin SITE_PASSWORD. /password off removes it.',
    argument: ({ user, secret }) => (user ? [user, secret].join(' ').trim() : 'off'),
  },
  input: z.object({
    user: siteUserInput.optional(),
    secret: secretName.optional().describe('The name of the secret that holds the password.'),
  }),

  async prepare({ user, secret }, context) {
    if (secret && !user) throw new Refusal(400, 'Give the user who signs in with that password.');
    const password = user && passwordFrom(context, secret);
    const intent = user ? `Ask visitors to sign in as ${user}` : 'Stop asking visitors for a password';
    const { plan, preview } = await prepareChange(context, intent, { user: user ?? null });
    if (user) {
      preview.secrets.push(secret ?? 'The password typed under Domains');
      preview.risks.push({
        kind: 'disrupts',
        text: 'Visitors, webhooks and API clients without this password are turned away.',
      });
    }
    return { plan: { ...plan, password }, preview };
  },
  ...changingSite,
});

function passwordFrom(context: CommandContext, secret: string | undefined): string {
  if (secret) return parseInput(sitePasswordInput, storedValues(context, [secret])[secret]);
  const typed = context.vault.get(...typedPassword(context.application.id));
  if (!typed)
    throw new Refusal(
      409,
      'Name the secret that holds the password, or type it in the application’s Settings, under Domains.',
    );
  return typed;
}

export const setSnippet = gatedCommand({
  name: 'set_snippet',
  description:
    'Set the Caddyfile directives, such as header, encode or respond, that run on each request to the application’s domains before it is passed on. It replaces the snippet that was there, and an empty one removes it.',
  rules: asksUnlessBypass('It changes how the proxy answers the internet.'),
  slash: {
    words: '/snippet',
    help: 'Set the Caddy directives of its domains',
    parse: (rest) => (rest ? { snippet: rest === 'off' ? '' : rest } : undefined),
    usage: 'Write Caddy directives after /snippet, as in: /snippet encode gzip. /snippet off removes them.',
    argument: ({ snippet }) => snippet || 'off',
  },
  input: z.object({ snippet: snippetInput }),

  async prepare({ snippet }, context) {
    const site = siteOf(context.store, context.application);
    if (snippet && site.domains.every(({ redirect }) => redirect))
      throw new Refusal(409, 'A snippet applies to the application’s domains, and it has none. Publish it first.');
    const intent = snippet ? 'Set its Caddy snippet' : 'Remove its Caddy snippet';
    const prepared = await prepareChange(context, intent, { snippet: snippet || null });
    prepared.preview.details.unshift(
      { label: 'Snippet now', value: site.snippet ?? 'None' },
      { label: 'New snippet', value: snippet || 'None' },
    );
    return prepared;
  },
  ...changingSite,
});
