/** The secrets that a stack has on its server. What these functions read is never stored or shown. */

import { Readable } from 'node:stream';
import { z } from 'zod';
import { programSaid } from '../../../contract/program-text.ts';
import { Refusal } from '../../../contract/refusal.ts';
import type { Host } from '../../../hosts/host.ts';
import { quotedWords, withParameters } from '../../../hosts/parameters.ts';
import inUseProgram from '../../../remote/secrets/in-use.sh';
import nextConfigProgram from '../../../remote/secrets/next-config.sh';
import rotateProgram from '../../../remote/secrets/rotate.sh';
import signInProgram from '../../../remote/secrets/sign-in.sh';
import storePasswordsProgram from '../../../remote/secrets/store-passwords.sh';
import { envFileValues } from '../../../vault/env-file.ts';
import { askDocker } from '../ask.ts';
import { unescapeDollars } from '../stack/mounts.ts';
import { type Account, accountsOf, engineOf, type ServiceSettings } from './database-accounts.ts';

export interface StackOnHost {
  host: Host;
  stack: string;
  signal: AbortSignal;
}

export interface RunningSecrets {
  values: Map<string, string>;
  /** Those that have a password, as their containers were given it. The database itself may have another. */
  accounts: Account[];
}

const words = z
  .array(z.string())
  .nullish()
  .transform((list) => list ?? []);
const container = z.object({ service: z.string(), image: z.string(), environment: words, args: words });
const config = z.object({
  services: z.record(
    z.string(),
    z.object({
      environment: z.record(z.string(), z.string().nullable()).default({}),
      entrypoint: words,
      command: words,
    }),
  ),
});

export async function readRunningSecrets(place: StackOnHost): Promise<RunningSecrets> {
  const lines = (await askForAll(place, withParameters(inUseProgram, { stack: place.stack }))).split('\n');
  const gap = lines.indexOf('');
  const values = envFileValues(lines.slice(gap).join('\n'));
  const accounts = lines.slice(0, gap).flatMap((line) => {
    const { image, environment, ...rest } = container.parse(JSON.parse(line));
    const settings = { ...rest, environment: Object.fromEntries(environment.map((each) => each.split(/=(.*)/s))) };
    const engine = engineOf(image, settings);
    return engine ? accountsOf(engine, settings, values) : [];
  });
  return { values, accounts: accounts.filter(({ password }) => password) };
}

/** What each service will be started with, by a deployment that has been sent. */
export async function readNextSettings(place: StackOnHost, start: string): Promise<ServiceSettings[]> {
  const printed = await askForAll(place, withParameters(nextConfigProgram, { stack: place.stack, start }));
  return Object.entries(config.parse(JSON.parse(printed)).services).map(([service, each]) => ({
    service,
    environment: Object.fromEntries(
      Object.entries(each.environment).map(([name, value]) => [name, unescapeDollars(value ?? '')]),
    ),
    args: [...each.entrypoint, ...each.command].map(unescapeDollars),
  }));
}

/** The programs pass a password on as one line. */
export const fitsOneLine = (password: string): boolean => /^\P{Cc}+$/u.test(password);

export type SignIn = { kind: 'accepted'; password: string } | { kind: 'refused' | 'silent' | 'no-database' };

/** Finds the first of `passwords` that the account has. */
export async function signIn(
  { host, stack, signal }: StackOnHost,
  { service, engine, user }: Account,
  passwords: string[],
): Promise<SignIn> {
  const tried = [...new Set(passwords)].filter(fitsOneLine);
  const script = withParameters(signInProgram, { stack, service, engine, user, passwords: quotedWords(tried) });
  const answer = (await askDocker(host, script, { signal })).trim();
  const password = tried[Number.parseInt(answer, 10)];
  if (password !== undefined) return { kind: 'accepted', password };
  return { kind: answer === 'refused' || answer === 'no-database' ? answer : 'silent' };
}

/** Makes a restart's job change the passwords that `storePasswords` has left for it. */
export const rotationJob = (stack: string, restartJob: string): string =>
  `${withParameters(rotateProgram, { stack })}\n\n${restartJob}`;

export const storePasswordsScript = (stack: string, start: string): string =>
  withParameters(storePasswordsProgram, { stack, start });

export async function storePasswords(
  { host, stack, signal }: StackOnHost,
  start: string,
  accounts: Account[],
  next: string,
): Promise<void> {
  const lines = accounts.flatMap(({ service, engine, user, password }) => [service, engine, user, password, next]);
  const input = Readable.from(lines.map((line) => `${line}\n`));
  const { exitCode, stderr } = await host.run(storePasswordsScript(stack, start), { input, signal });
  if (exitCode !== 0)
    throw new Refusal(
      409,
      `The passwords could not be written on the server. Check that its disk has room. ${programSaid('The server', stderr)}`,
    );
}

/** Long secrets can come to more than a script's result keeps. */
async function askForAll({ host, signal }: StackOnHost, script: string): Promise<string> {
  const chunks: Buffer[] = [];
  await askDocker(host, script, { signal, onData: (bytes) => chunks.push(Buffer.from(bytes)) });
  return Buffer.concat(chunks).toString();
}
