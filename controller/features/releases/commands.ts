import { z } from 'zod';
import { recipeInput } from '../../contract/recipe.ts';
import { findEvent } from '../../ledger/history/log.ts';
import type { CallContext, PreparedCall } from '../../operator/command.ts';
import { type CallEnd, gatedCommand, openCommand } from '../../operator/command.ts';
import { ask } from '../../operator/fields.ts';
import { asksUnlessBypass, asksWithCause } from '../../operator/gate.ts';
import { getApplication } from '../../store/applications.ts';
import { describeStranded, recordStranded } from '../domains/missing-endpoints.ts';
import { afterRehearsal } from '../rehearsals/required.ts';
import type { Conclusion } from './conclusion.ts';
import { acceptFlag } from './data-loss.ts';
import {
  cleanUpDeployment,
  refuseIfOvertaken,
  resumeDeployment,
  runDeployment,
  watchInterruptedDeployment,
} from './deployment.ts';
import { describeFirewall, updateFirewall } from './firewall.ts';
import { type DeploymentPlan, planDeploy, planRestart, planRollback, planUpgrade } from './plan.ts';
import { previewOf, reasonToAsk } from './preview.ts';
import { keepRecipe } from './save-recipe.ts';

export const ref = z
  .string()
  .trim()
  .min(1)
  .max(250)
  .optional()
  .describe('A branch, tag or commit. Default: the application’s branch.');

export const checkout = z
  .string()
  .min(1)
  .max(1_000)
  .optional()
  .describe('A folder on this computer, for a commit that is not pushed.');

/** Takes `--checkout PATH` off the text after a command's name. A path with spaces is in quotes. */
export function readCheckout(text: string): { rest: string; checkout: string | undefined } {
  const [whole = '', ...paths] = /(?:^|\s)--checkout[=\s]\s*(?:"([^"]+)"|'([^']+)'|([^\s-]\S*))/.exec(text) ?? [];
  return { rest: text.replace(whole, '').trim(), checkout: paths.find(Boolean) };
}

export const withCheckout = (ref: string | undefined, checkout: string | undefined): string | undefined =>
  checkout ? `--checkout ${/\s/.test(checkout) ? `"${checkout}"` : checkout} ${ref ?? ''}`.trim() : ref;

export const acceptDataLoss = z
  .boolean()
  .optional()
  .describe('Only if this call stopped with data at risk, and the owner said to lose or share that data.');

/** Takes the flag off the text after a command's name. */
export function readFlag(text: string): { rest: string | undefined; acceptDataLoss: true | undefined } {
  const words = text.split(/\s+/);
  const rest = words.filter((word) => word !== acceptFlag).join(' ');
  return { rest: rest || undefined, acceptDataLoss: words.includes(acceptFlag) || undefined };
}

export const withFlag = (argument: string | number | undefined, accepts: boolean | undefined) =>
  `${argument ?? ''} ${accepts ? acceptFlag : ''}`.trim();

export const deploymentResult = z.object({ release: z.int(), commit: z.string(), address: z.string().nullable() });

/** The rest of a command whose call is a deployment. */
export const asDeployment = {
  rules: asksWithCause,
  disrupts: true,
  printsProgress: true,
  releases: true,
  result: deploymentResult,
  async run(plan: DeploymentPlan, context: CallContext) {
    refuseIfOvertaken(plan, context);
    return callEnd(plan, context, await runDeployment(plan, context));
  },
  resume: async (plan: DeploymentPlan, context: CallContext) =>
    callEnd(plan, context, await resumeDeployment(plan, context)),
  whileInterrupted: watchInterruptedDeployment,
  cleanUp: cleanUpDeployment,
} as const;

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

export const saveRecipeCommand = openCommand({
  name: 'save_recipe',
  description:
    'Save how this application is built and run, replacing the whole recipe, which application_status shows. It takes effect at the next deploy. Give only what Hallvi cannot infer: it finds a Dockerfile or compose.yaml at the top, and the service and port in them, and generates a Dockerfile for a static site or a Node or Python application that runs alone. Changes to your checkout are not deployed, so what the repository lacks goes in "files": a Dockerfile, and a compose.yaml for plain settings, a database or a named volume. The application must listen on 0.0.0.0. One with no repository is a compose.yaml that names stock images, which update_images keeps current.',
  input: recipeInput,
  intent: () => 'Save the recipe',
  run(recipe, context) {
    const { store, application, executionId } = context;
    keepRecipe(context, application.id, recipe, { call: findEvent(store, application.id, 'execution', executionId) });
    return { status: 'succeeded', summary: 'Saved the recipe. Nothing has been deployed with it yet.' };
  },
});

export function prepared(plan: DeploymentPlan, ask: string | undefined): PreparedCall<DeploymentPlan> {
  const preview = previewOf(plan);
  for (const domain of plan.stranded ?? []) preview.risks.push({ kind: 'disrupts', text: describeStranded(domain) });
  const firewall = describeFirewall(plan);
  if (firewall) preview.details.push({ label: 'Firewall', value: firewall });
  return { plan, preview, ask: ask?.trim() || reasonToAsk(plan) };
}

export async function callEnd(
  plan: DeploymentPlan,
  context: CallContext,
  { result, ...rest }: Conclusion,
): Promise<CallEnd<{ release: number; commit: string; address: string | null }>> {
  if (result !== 'live') return { ...rest, status: result === 'failed' ? 'failed' : 'interrupted', needsCleanUp: true };
  const { stranded = [] } = plan;
  recordStranded(context, stranded);
  const summary = [rest.summary + (await updateFirewall(plan, context)), ...stranded.map(describeStranded)].join('\n');
  const { address } = getApplication(context.store, context.application.id);
  const live = { release: plan.release.number, commit: plan.release.commit, address };
  return { ...rest, summary, status: 'succeeded', result: live, ownFields: ['commit', 'address'], needsCleanUp: true };
}
