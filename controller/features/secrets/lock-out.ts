/** A database keeps the password that it was made with, so a release with another one would be shut out of it. */
import { Refusal } from '../../contract/refusal.ts';
import { findEvent } from '../../ledger/history/log.ts';
import type { StepLog } from '../../runtime/compose/deployment/steps.ts';
import { type Account, accountsOf, type ServiceSettings } from '../../runtime/compose/secrets/database-accounts.ts';
import {
  readNextSettings,
  readRunningSecrets,
  type StackOnHost,
  signIn,
} from '../../runtime/compose/secrets/in-use.ts';
import { anySecretChangedSince } from '../../store/secrets.ts';
import { releaseValues } from '../../vault/environment.ts';
import type { DeploymentContext } from '../releases/context.ts';
import type { DeploymentPlan } from '../releases/plan.ts';
import { callOf } from '../releases/queries.ts';
import { runningDeployment } from '../releases/running.ts';
import { namesFor, passwordInUrl } from './database-passwords.ts';

/** For a deployment that has been sent, and has changed nothing yet. */
export async function refuseLockOut(plan: DeploymentPlan, context: DeploymentContext, log: StepLog): Promise<void> {
  const { store, hosts, application } = context;
  const last = runningDeployment(store, application);
  const since = last && callOf(store, last).createdAt;
  if (!since) return;
  const variablesChangedAt = findEvent(store, application.id, 'variables', '')?.ts ?? '';
  if (variablesChangedAt < since && !anySecretChangedSince(store, application.id, since)) return;

  log.begin('Try the passwords');
  const signal = AbortSignal.any([context.stop, context.quit]);
  const place = { host: hosts.open(plan.host), stack: plan.stack, signal };
  const running = await readRunningSecrets(place);
  // Redis takes its password as it starts.
  const accounts = running.accounts.filter(({ engine }) => engine !== 'redis');
  if (accounts.length === 0) return;
  const services = await readNextSettings(place, plan.id);
  const secrets = releaseValues(context, plan);
  const changed = Object.entries(secrets).filter(([name, value]) => running.values.get(name) !== value);
  for (const account of accounts) {
    const [name = 'NAME'] = namesFor(account, running);
    const next = nextPassword(account, services, secrets);
    if (next === undefined) continue;
    if (await isRefused(place, account, next))
      throw new Refusal(
        409,
        `${account.service} refuses the new password of ${account.user}, so the application would be shut out of it. Send /rotate ${name} to change it in both, or bring the earlier value back in the application’s Settings, under Variables.`,
      );
    for (const [address, value] of changed) {
      const password = passwordInUrl(value, account);
      if (password !== undefined && (await isRefused(place, { ...account, password: next }, password)))
        throw new Refusal(
          409,
          `${account.service} refuses the password in ${address}, so the application would be shut out of it. Correct it, or bring its earlier value back in the application’s Settings, under Variables. /rotate ${name} changes the password everywhere.`,
        );
    }
  }
}

/** A database that also refuses the account's own password is being used in some other way, and is not judged. */
async function isRefused(place: StackOnHost, account: Account, password: string): Promise<boolean> {
  if (password === account.password) return false;
  const answer = await signIn(place, account, [password, account.password]);
  if (answer.kind !== 'silent') return answer.kind === 'accepted' && answer.password !== password;
  throw new Refusal(
    409,
    `${account.service} does not answer, so Hallvi cannot tell whether it accepts the new password of ${account.user}. To start it, first bring the earlier value back in the application’s Settings, under Variables.`,
  );
}

/** Nothing, if the deployment has no such account. */
export function nextPassword(
  { service, engine, user }: Account,
  services: ServiceSettings[],
  secrets: Record<string, string>,
): string | undefined {
  const settings = services.find((each) => each.service === service);
  const accounts = settings ? accountsOf(engine, settings, new Map(Object.entries(secrets))) : [];
  return accounts.find((account) => account.user === user)?.password;
}
