/** Works out a rotation before the gate. It reads the server and signs in to its databases, and changes nothing. */

import type { CallPreview } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Account } from '../../runtime/compose/secrets/database-accounts.ts';
import {
  fitsOneLine,
  type RunningSecrets,
  readRunningSecrets,
  rotationJob,
  type StackOnHost,
  signIn,
  storePasswordsScript,
} from '../../runtime/compose/secrets/in-use.ts';
import { listSecrets } from '../../store/secrets.ts';
import { findVariable } from '../../store/variables.ts';
import { earlierValues } from '../../vault/application-secrets.ts';
import { storedValues } from '../../vault/environment.ts';
import { generateSecret } from '../../vault/generate.ts';
import { refuseWhileStopped } from '../downtime/stopped.ts';
import { previewOf } from '../releases/approval/preview.ts';
import type { ReleaseContext } from '../releases/context.ts';
import { type DeploymentPlan, planRestart } from '../releases/plan.ts';
import { describeRelease } from '../releases/running.ts';
import { databasePasswordName, namesFor, withPassword } from './database-passwords.ts';

/** It holds passwords, so it is only ever stored sealed. */
export interface RotationPlan {
  name: string;
  password: string;
  generated: boolean;
  /** Each with the password that its database accepts now. */
  accounts: Account[];
  /** The secrets that will hold the password. `before` equals `after` in one that holds it already. */
  secrets: { name: string; before: string; after: string }[];
  restart: DeploymentPlan;
}

const mostEarlierValuesTried = 10;

export async function planRotation(context: ReleaseContext, name: string): Promise<RotationPlan> {
  const stored = context.vault.get(context.application.id, name);
  if (stored === undefined) throw noSuchSecret(context, name);
  refuseWhileStopped(context.store, context.application.id, 'Changing a database’s password needs');
  const restart = await planRestart(context);
  const signal = AbortSignal.any([context.stop, context.quit]);
  const place = { host: context.hosts.open(restart.host), stack: restart.stack, signal };
  const running = await readRunningSecrets(place);

  const known = [stored, ...earlierValues(context, name).slice(0, mostEarlierValuesTried)];
  const accounts = await signInToAll(place, running, name, known);
  if (accounts.length === 0) throw notAPassword(name, running);
  const old = new Set([...accounts.map(({ password }) => password), running.values.get(name) ?? stored]);
  const generated = old.size === 1 && old.has(stored);
  const password = generated ? generateSecret() : stored;
  if (!fitsOneLine(password))
    throw new Refusal(409, `${name} is empty, or holds a line break or another control character. Replace it first.`);

  const secrets = Object.entries(storedValues(context, restart.secrets)).flatMap(([each, before]) => {
    const after =
      each === name ? password : [...old].reduce((it, was) => withPassword(each, it, was, password), before);
    return each === name || after !== before ? { name: each, before, after } : [];
  });
  const scripts = { ...restart.scripts, job: rotationJob(restart.stack, restart.scripts.job) };
  return { name, password, generated, accounts, secrets, restart: { ...restart, scripts } };
}

async function signInToAll(
  place: StackOnHost,
  running: RunningSecrets,
  name: string,
  known: string[],
): Promise<Account[]> {
  const accounts: Account[] = [];
  for (const account of running.accounts.filter((each) => namesFor(each, running).includes(name))) {
    const { service, user } = account;
    const answer = await signIn(place, account, [account.password, ...known]);
    if (answer.kind === 'accepted') accounts.push({ ...account, password: answer.password });
    if (answer.kind === 'silent')
      throw new Refusal(409, `${service} does not answer, so its password cannot be changed. Read its logs.`);
    if (answer.kind === 'refused')
      throw new Refusal(
        409,
        `${service} accepts neither ${name} nor its earlier values for ${user}. Store the password that it has as ${name}, and send /rotate again.`,
      );
  }
  return accounts;
}

function noSuchSecret({ store, application }: ReleaseContext, name: string): Refusal {
  if (findVariable(store, application.id, name) !== undefined)
    return new Refusal(409, `${name} is a variable, which agents can read. The owner makes it a secret first.`);
  const names = listSecrets(store, application.id).map((secret) => secret.name);
  const likely = names.filter((each) => databasePasswordName.test(each)).join(', ');
  return new Refusal(404, `This application has no secret named ${name}.${likely && ` Did you mean ${likely}?`}`);
}

function notAPassword(name: string, running: RunningSecrets): Refusal {
  const names = new Set(running.accounts.flatMap((account) => namesFor(account, running)));
  const others = [...names].filter((each) => each !== name).join(', ');
  return new Refusal(
    409,
    `No PostgreSQL, MySQL, MariaDB or Redis of the running release takes its password from ${name}.${others && ` These can be rotated: ${others}.`} To change any other secret, replace it and send /restart.`,
  );
}

export const servicesOf = ({ accounts }: RotationPlan): string =>
  [...new Set(accounts.map(({ service }) => service))].join(' and ');

export function previewRotation(plan: RotationPlan): CallPreview {
  const { name, generated, accounts, secrets, restart } = plan;
  const caches = accounts.filter(({ engine }) => engine === 'redis');
  const usual = previewOf(restart);
  return {
    ...usual,
    command: `${usual.command}\n\n### Just before that job\n${storePasswordsScript(restart.stack, restart.id)}`,
    intent: `Change ${name} in ${servicesOf(plan)} and in the application`,
    steps: [
      'Hold visitors’ requests in the proxy',
      ...accounts.map(({ service, user }) => `Change the password of ${user} in ${service}`),
      `Restart ${servicesOf(plan)} and ${describeRelease(restart.release)}, with the secrets as they are then`,
      'Sign in with the new password, wait until the application is healthy, and let the requests through',
      'If a step fails, put the old password back in both',
    ],
    details: [
      { label: 'New password', value: generated ? 'A random one' : `The value that is stored as ${name}` },
      { label: 'Secrets that get it', value: secrets.map((each) => each.name).join(', ') },
    ],
    risks: [
      { kind: 'disrupts', text: 'Anything outside this application that uses the old password is shut out.' },
      ...caches.map(({ service }) => ({
        kind: 'disrupts' as const,
        text: `${service} restarts. If it is set to keep nothing on disk, it starts empty.`,
      })),
      ...usual.risks,
    ],
  };
}
