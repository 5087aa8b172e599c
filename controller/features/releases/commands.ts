import { z } from 'zod';
import { gatedCommand } from '../../operator/command.ts';
import { ask } from '../../operator/fields.ts';
import { asksUnlessBypass } from '../../operator/gate.ts';
import { afterRehearsal } from '../rehearsals/required.ts';
import { asDeployment, prepared } from './as-deployment.ts';
import { acceptDataLoss, checkout, readCheckout, readFlag, ref, withCheckout, withFlag } from './inputs.ts';
import { planDeploy, planRestart, planRollback, planUpgrade } from './plan.ts';

export const deploy = gatedCommand({
  name: 'deploy',
  description:
    'Release a commit, or with no repository the recipe’s files: build, migrate, check its health and switch the traffic. One that fails takes no traffic. One that would erase, leave behind or share data stops first, and names it. Its private link opens on the owner’s computer only.',
  offered: 'with-server',
  usesSettings: ['recipe'],
  slash: {
    words: '/deploy',
    help: 'Release the newest commit, or a branch, tag or commit that you name',
    parse(text) {
      const { rest, checkout } = readCheckout(text);
      const { rest: ref, acceptDataLoss } = readFlag(rest);
      return ref?.includes(' ') || ref?.startsWith('--checkout') ? undefined : { ref, checkout, acceptDataLoss };
    },
    usage:
      'Write /deploy alone, or with one branch, tag or commit, as in: /deploy main. For a commit that is not pushed, add --checkout and its folder.',
    argument: ({ ref, checkout, acceptDataLoss }) => withFlag(withCheckout(ref, checkout), acceptDataLoss),
  },
  verb: {
    name: 'deploy',
    description: 'Releases a commit. A release that fails takes no traffic.',
    inputs: { ref: 'Branch, tag or commit.', checkout: 'Your folder’s full path, if not pushed.' },
    positional: ['ref'],
  },
  input: z.object({
    ref,
    checkout,
    acceptDataLoss,
    ask,
  }),
  prepare: async ({ ref, ask, ...options }, context) =>
    afterRehearsal(context, prepared(await planDeploy(context, ref, options), ask), { checkout: options.checkout }),
  ...asDeployment,
});

export const rollback = gatedCommand({
  name: 'rollback',
  description: 'Send the traffic back to a release that the server keeps. It needs no build, and undoes no migration.',
  offered: 'with-server',
  slash: {
    words: '/rollback',
    help: 'Go back to an earlier release',
    urgent: true,
    parse(text) {
      const { rest: release, acceptDataLoss } = readFlag(text);
      return { release, acceptDataLoss };
    },
    usage: 'Write /rollback alone for the good release before this one, or with a release’s number or commit.',
    argument: ({ release, acceptDataLoss }) => withFlag(release, acceptDataLoss),
  },
  verb: {
    name: 'rollback',
    description: 'Goes back to an earlier release. It undoes no migration.',
    inputs: { release: 'Number or commit.' },
    positional: ['release'],
  },
  input: z.object({
    release: z
      .union([z.int(), z.string().trim().min(1).max(64)])
      .optional()
      .describe('Its number or commit. Default: the good release before the running one.'),
    acceptDataLoss,
    ask,
  }),
  prepare: async ({ release, ask, ...options }, context) =>
    prepared(await planRollback(context, release?.toString(), options), ask),
  ...asDeployment,
});

export const restart = gatedCommand({
  name: 'restart',
  inPreviews: true,
  description:
    'Start the running release afresh with today’s variables and secrets, dropping no request. A database restarts only if it is down or its settings changed.',
  offered: 'with-server',
  slash: {
    words: '/restart',
    help: 'Restart what is running',
    parse(text) {
      const { rest, acceptDataLoss } = readFlag(text);
      return rest ? undefined : { acceptDataLoss };
    },
    argument: ({ acceptDataLoss }) => withFlag(undefined, acceptDataLoss),
  },
  verb: { name: 'restart', description: 'Starts the running release afresh, with today’s variables.' },
  input: z.object({ acceptDataLoss, ask }),
  prepare: async ({ ask, ...options }, context) => prepared(await planRestart(context, options), ask),
  ...asDeployment,
});

export const upgradeDatabase = gatedCommand({
  name: 'upgrade_database',
  description:
    'Deploy a commit that gives a PostgreSQL service a newer major version, moving its data: dump it, load it into a new volume, compare the rows and switch. The old volume is kept, and serves again if any step fails. Visitors wait meanwhile. The new image must be committed first.',
  usesSettings: ['recipe'],
  slash: {
    words: '/upgrade-database',
    help: 'Move PostgreSQL to the major version that you have committed',
    parse(text) {
      const { rest, acceptDataLoss } = readFlag(text);
      const [service, ref, more] = rest?.split(' ') ?? [];
      return service && !more ? { service, ref, acceptDataLoss } : undefined;
    },
    usage:
      'Commit the new image, then name the database’s service, as in: /upgrade-database db. A branch, tag or commit may follow.',
    argument: ({ service, ref, acceptDataLoss }) => withFlag(ref ? `${service} ${ref}` : service, acceptDataLoss),
  },
  input: z.object({
    service: z.string().trim().min(1).max(100).describe('The database’s service in the Compose file.'),
    ref,
    acceptDataLoss,
  }),
  prepare: async ({ service, ref, ...options }, context) =>
    afterRehearsal(context, prepared(await planUpgrade(context, service, ref, options), undefined)),
  ...asDeployment,
  rules: asksUnlessBypass('The application pauses while its database is copied.'),
});
