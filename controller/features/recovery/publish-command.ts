import { z } from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { domainLabel } from '../../contract/sites.ts';
import { type CommandContext, gatedCommand } from '../../operator/command.ts';
import { asksUnlessBypass } from '../../operator/gate.ts';
import { prepareChange } from '../domains/prepare-change.ts';
import { listSites, type StoredSite, siteOf } from '../domains/queries.ts';
import { changingSite } from '../domains/run-change.ts';
import { hostOf, serverOf } from '../releases/running.ts';

/** What it served on an earlier server, if it serves nothing on this one. */
export function siteLeftBehind({ store, application }: CommandContext): StoredSite | undefined {
  if (siteOf(store, application).domains.length > 0) return undefined;
  const here = serverOf(hostOf(application));
  return listSites(store).findLast(
    (it) => it.applicationId === application.id && it.server !== here && it.domains.length > 0,
  );
}

export const publishAgain = gatedCommand({
  name: 'publish_again',
  description:
    'The last step of recover: serve the domains, paths and redirects that the application had on its earlier server.',
  rules: asksUnlessBypass('It opens the application to the internet.'),
  input: z.object({}),
  prepare(_input, context) {
    const left = siteLeftBehind(context);
    if (!left) throw new Refusal(409, 'It has no domains on an earlier server that could be published here.');
    if (left.user)
      throw new Refusal(
        409,
        'Its site had a password, so it is not published without one. Use set_password and add_domain.',
      );
    const { domains, snippet } = left;
    return prepareChange(context, `Publish ${domains.map(domainLabel).join(', ')} again`, { domains, snippet });
  },
  ...changingSite,
});
