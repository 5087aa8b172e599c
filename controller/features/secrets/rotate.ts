/** A rotation is a restart whose job also changes the database's password. The stored secrets end up as the server has them. */
import { z } from 'zod';
import { secretName } from '../../contract/inputs.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { DeploymentResult } from '../../contract/releases.ts';
import { type AfterCall, type CallContext, type CallEnd, gatedCommand } from '../../operator/command.ts';
import { asksUnlessBypass } from '../../operator/gate.ts';
import { readNextSettings, type StackOnHost, signIn, storePasswords } from '../../runtime/compose/secrets/in-use.ts';
import { getApplication } from '../../store/applications.ts';
import { replaceSecret } from '../../vault/application-secrets.ts';
import { releaseValues } from '../../vault/environment.ts';
import { findStop } from '../downtime/stopped.ts';
import { latestDeployments } from '../releases/queries.ts';
import { cleanUpDeployment, watchInterruptedDeployment } from '../releases/run/aftermath.ts';
import type { Conclusion } from '../releases/run/conclusion.ts';
import { refuseIfOvertaken, resumeDeployment, runDeployment } from '../releases/run/deployment.ts';
import { breaksUrl, withPassword } from './database-passwords.ts';
import { nextPassword } from './lock-out.ts';
import { planRotation, previewRotation, type RotationPlan, servicesOf } from './rotation-plan.ts';

const result = z.object({ secrets: z.array(z.string()), services: z.array(z.string()) });

export const rotate = gatedCommand({
  name: 'rotate',
  description:
    'Change the password of the application’s PostgreSQL, MySQL, MariaDB or Redis, in the database and in the application together, and undo both if either fails. It uses the value that the owner stored, if the database does not have that yet, and otherwise a random one. Never change such a password with SQL.',
  rules: asksUnlessBypass('It changes a database’s password.'),
  disrupts: true,
  printsProgress: true,
  releases: true,
  slash: {
    words: '/rotate',
    help: 'Change a database’s password, there and in the application',
    parse: (secret) => (/^\S+$/.test(secret) ? { secret } : undefined),
    usage: 'Write /rotate with the name of one secret, as in: /rotate DB_PASSWORD',
    argument: ({ secret }) => secret,
  },
  input: z.object({ secret: secretName.describe('The name of the secret that holds the password.') }),
  result,

  async prepare({ secret }, context) {
    const plan = await planRotation(context, secret);
    return { plan, preview: previewRotation(plan) };
  },

  async run(plan, context) {
    const changed = plan.secrets.find(({ name, before }) => context.vault.get(context.application.id, name) !== before);
    if (changed)
      throw new Refusal(409, `${changed.name} was changed while this waited, so nothing ran. Send /rotate again.`);
    await refuseIfOvertaken(plan.restart, context);
    // First, so that the server never has a password that Hallvi could lose.
    switchSecrets(plan, context, 'before', 'after');
    const ended = await runDeployment(plan.restart, context, async (_plan, _context, log) => {
      log.begin('Check where the password is used');
      const place = placeOf(plan, context, AbortSignal.any([context.stop, context.quit]));
      await refusePartialChange(plan, context, place);
      await storePasswords(place, plan.restart.id, plan.accounts, plan.password);
    });
    return conclude(plan, context, ended);
  },

  resume: async (plan, context) => conclude(plan, context, await resumeDeployment(plan.restart, context)),
  whileInterrupted: (plan, context) => watchInterruptedDeployment(plan.restart, context),
  async cleanUp(plan, context) {
    await cleanUpDeployment(plan.restart, context);
    await putSecretsBack(plan, context);
  },
});

type Context = Pick<CallContext, 'store' | 'vault' | 'hosts' | 'application' | 'quit'>;

/** For a rotation that was undone while its server was out of reach. */
async function putSecretsBack(plan: RotationPlan, afterCall: AfterCall): Promise<void> {
  const { store, vault, applicationId } = afterCall;
  const resultIfLatest = () => {
    const [latest] = latestDeployments(store, applicationId, 1);
    return latest?.id === plan.restart.id ? latest.result : undefined;
  };
  const hasNew = plan.secrets.some(
    ({ name, before, after }) => before !== after && vault.get(applicationId, name) === after,
  );
  if (!hasNew || !resultIfLatest() || resultIfLatest() === 'live') return;
  const context = { ...afterCall, application: getApplication(store, applicationId) };
  const found = await passwordNow(plan, context);
  if (found === 'unknown' && !findStop(store, applicationId)) return;
  const how = resultIfLatest();
  if (how && wasUndone(how, found)) switchSecrets(plan, context, 'after', 'before');
}

/** A database that cannot be asked, such as a stopped one, has the old password if the job is known to have failed. */
const wasUndone = (how: DeploymentResult, found: 'old' | 'new' | 'unknown'): boolean =>
  how !== 'live' && (found === 'old' || (found === 'unknown' && (how === 'failed' || how === 'stopped')));

function placeOf({ restart }: RotationPlan, { hosts }: Context, signal: AbortSignal): StackOnHost {
  return { host: hosts.open(restart.host), stack: restart.stack, signal };
}

/** A value that the owner has stored meanwhile stays. */
function switchSecrets(plan: RotationPlan, context: Context, from: 'before' | 'after', to: 'before' | 'after'): void {
  context.store.write(() => {
    for (const secret of plan.secrets)
      if (context.vault.get(context.application.id, secret.name) === secret[from])
        replaceSecret(context, secret.name, secret[to]);
  });
}

/** A health check need not use the database, so it would miss a service that is left with the wrong password. */
async function refusePartialChange(plan: RotationPlan, context: CallContext, place: StackOnHost): Promise<void> {
  const { name, password, accounts, restart } = plan;
  const services = await readNextSettings(place, restart.id);
  for (const account of accounts) {
    if (nextPassword(account, services, releaseValues(context, restart)) !== password)
      throw new Refusal(409, `${account.service} does not take the password of ${account.user} from ${name}.`);
  }
  for (const { service, environment } of services) {
    for (const [variable, value] of Object.entries(environment)) {
      if (accounts.some((old) => withPassword(variable, value, old.password, password) !== value))
        throw new Refusal(
          409,
          `${variable} of ${service} would keep the old password. Have the Compose file take it from \${${name}}, and deploy that first.`,
        );
      if (breaksUrl(value, password))
        throw new Refusal(
          409,
          `${variable} of ${service} is an address, which the new password would break. Choose one without spaces or @ / ? # %.`,
        );
    }
  }
}

async function conclude(
  plan: RotationPlan,
  context: CallContext,
  { result: how, summary, ...rest }: Conclusion,
): Promise<CallEnd<z.output<typeof result>>> {
  const end = { ...rest, needsCleanUp: true };
  const [secrets, databases] = [plan.secrets.map(({ name }) => name), servicesOf(plan)];
  if (how === 'live') {
    return {
      ...end,
      status: 'succeeded',
      summary: `Changed the password in ${databases}, and signed in with it. It is in ${secrets.join(', ')}. ${summary}`,
      result: { secrets, services: [...new Set(plan.accounts.map(({ service }) => service))] },
    };
  }

  const found = await passwordNow(plan, context);
  if (wasUndone(how, found)) switchSecrets(plan, context, 'after', 'before');
  const again = `Send /rotate ${plan.name} again: it tries both values, which are in the application’s Settings, under Variables.`;
  const state = {
    old: `The password was not changed: Hallvi signed in to ${databases} with the old one.`,
    new: `The change could not be undone, so the running release is shut out of its database. ${again}`,
    unknown: `Hallvi could not sign in to ${databases} to see which password it has. ${again}`,
  }[found];
  return { ...end, status: how === 'failed' ? 'failed' : 'interrupted', summary: `${state} ${summary}` };
}

async function passwordNow(plan: RotationPlan, context: Context): Promise<'old' | 'new' | 'unknown'> {
  const place = placeOf(plan, context, context.quit);
  const found = await Promise.all(
    plan.accounts.map(async (account) => {
      const answer = await signIn(place, account, [account.password, plan.password]).catch(() => undefined);
      if (answer?.kind !== 'accepted') return 'unknown';
      return answer.password === account.password ? 'old' : 'new';
    }),
  );
  context.quit.throwIfAborted();
  return found.includes('new') ? 'new' : found.includes('unknown') ? 'unknown' : 'old';
}
