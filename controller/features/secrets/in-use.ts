/** Compares the stored variables and secrets with those that the running release has on its server. */
import { Refusal } from '../../contract/refusal.ts';
import { rotationAdvice, type SecretsInUse } from '../../contract/secrets.ts';
import { HostFailure } from '../../hosts/host.ts';
import type { Services } from '../../operator/command.ts';
import { readRunningSecrets } from '../../runtime/compose/secrets/in-use.ts';
import type { Application } from '../../store/applications.ts';
import { environmentNames, storedValue } from '../../vault/environment.ts';
import { findStack } from '../releases/queries.ts';
import { currentAddresses } from '../releases/recipe/template-values.ts';
import { runningDeployment } from '../releases/running.ts';
import { namesFor } from './database-passwords.ts';

const nothing: SecretsInUse = { outdated: [], databasePasswords: [], problem: null };

export async function secretsInUse(
  { store, vault, hosts }: Services,
  application: Application,
  signal: AbortSignal,
): Promise<SecretsInUse> {
  const { id, host } = application;
  const [stack, release] = [findStack(store, id)?.name, runningDeployment(store, application)?.release];
  if (!host || !stack || !release) return nothing;
  try {
    const running = await readRunningSecrets({ host: hosts.open(host), stack, signal });
    const keeping = { store, vault, application };
    const { secrets, variables } = environmentNames(keeping, release.recipe);
    const addresses = currentAddresses(store, application, release.recipe);
    const names = [...new Set([...secrets, ...variables, ...running.values.keys()])];
    return {
      outdated: names
        .filter((name) => running.values.get(name) !== (storedValue(keeping, name) ?? addresses[name]))
        .sort(),
      databasePasswords: names.flatMap((name) => {
        const accounts = running.accounts.filter((account) => namesFor(account, running).includes(name));
        return accounts.length > 0 ? { name, services: [...new Set(accounts.map(({ service }) => service))] } : [];
      }),
      problem: null,
    };
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof HostFailure)) throw error;
    return { ...nothing, problem: vault.redact(error.message) };
  }
}

/** The values are stored by now, so a slow or unreachable server means only that there is no warning. A release checks again. */
export async function passwordWarnings(
  services: Services,
  application: Application,
  replaced: string[],
): Promise<string[]> {
  if (replaced.length === 0) return [];
  const inUse = await secretsInUse(services, application, AbortSignal.timeout(10_000)).catch(() => nothing);
  return inUse.databasePasswords
    .filter(({ name }) => replaced.includes(name) && inUse.outdated.includes(name))
    .map(rotationAdvice);
}
