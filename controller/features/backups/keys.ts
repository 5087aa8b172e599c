/** These are kept apart from the application's secrets, which its containers get: it must not be able to delete its own backups. */
import { createHash } from 'node:crypto';
import { isBucket } from '../../contract/backups.ts';
import { Refusal } from '../../contract/refusal.ts';
import { quote } from '../../hosts/quote.ts';
import { generateSecret } from '../../vault/generate.ts';
import type { Vault } from '../../vault/vault.ts';
import type { BackupPlan } from './queries.ts';

const passwordScope = (applicationId: string) => `backups ${applicationId}`;
const keyNames = ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY'];

type Variables = Record<string, string>;

/** A key is only ever used for the bucket that it was given for. It is pending until a server has used it. */
function bucketKeys(vault: Vault, applicationId: string, destination: string) {
  const slot = (words: string) => {
    const scope = `${words} ${destination.split('/', 4).join('/')} ${applicationId}`;
    return {
      get(): Variables | undefined {
        const entries = keyNames.map((name) => [name, vault.get(scope, name)]);
        return entries.every(([, value]) => value !== undefined) ? Object.fromEntries(entries) : undefined;
      },
      put(key: Variables): void {
        for (const [name, value] of Object.entries(key)) vault.put(scope, name, value);
      },
      remove(): void {
        for (const name of keyNames) vault.remove(scope, name);
      },
    };
  };
  return { working: slot('backups'), pending: slot('backups pending') };
}

export function resticPassword(vault: Vault, applicationId: string): string | undefined {
  return vault.get(passwordScope(applicationId), 'RESTIC_PASSWORD');
}

/** One that the application has is never replaced. */
export function keepResticPassword(vault: Vault, applicationId: string, password: string): void {
  if (!resticPassword(vault, applicationId)) vault.put(passwordScope(applicationId), 'RESTIC_PASSWORD', password);
}

/** From what `keysFile` wrote. */
export const resticPasswordIn = (keys: string): string | undefined =>
  /^export '?RESTIC_PASSWORD=([^'\n]+)'?$/m.exec(keys)?.[1];

export function saveBucketKey(
  vault: Vault,
  applicationId: string,
  { destination, keyId, secret }: { destination: string; keyId: string; secret: string },
): void {
  bucketKeys(vault, applicationId, destination).pending.put({
    AWS_ACCESS_KEY_ID: keyId,
    AWS_SECRET_ACCESS_KEY: secret,
  });
}

/** The names of the secrets that a plan for this destination is sent. */
export function keyNamesFor(vault: Vault, applicationId: string, destination: string): string[] {
  if (!isBucket(destination)) return ['RESTIC_PASSWORD'];
  const { working, pending } = bucketKeys(vault, applicationId, destination);
  if (!working.get() && !pending.get())
    throw new Refusal(409, 'Hallvi has no access key for that bucket. The owner enters it on the Backups screen.');
  return ['RESTIC_PASSWORD', ...keyNames];
}

/**
 * A new plan gets the pending key. A restore gets the one that has worked, and the pending one to fall back on.
 * The first call makes the password. It never changes, and is stored before any repository can have it.
 */
export function keysFile(
  vault: Vault,
  applicationId: string,
  plan: BackupPlan,
  forRestore: boolean,
): { text: string; newKey?: string } {
  keepResticPassword(vault, applicationId, generateSecret());
  const { destination, region } = plan.settings;
  const keys = bucketKeys(vault, applicationId, destination);
  const [working, pending] = [keys.working.get(), keys.pending.get()];
  const first = forRestore ? (working ?? pending) : (pending ?? working);
  const lines = (variables: object | undefined, start = '') =>
    Object.entries(variables ?? {}).map(([name, value]) => `${start}export ${quote(`${name}=${value}`)}\n`);
  const text = [
    ...lines({ RESTIC_PASSWORD: resticPassword(vault, applicationId), ...first }),
    ...lines(region ? { AWS_DEFAULT_REGION: region } : {}),
    ...lines(first === pending || !forRestore ? {} : pending, '# or: '),
  ].join('');
  return { text, newKey: pending && first === pending ? fingerprint(plan, pending) : undefined };
}

/** Once the bucket has taken or refused the key that a plan was sent with. One that was entered since stays pending. */
export function resolvePendingKey(vault: Vault, applicationId: string, plan: BackupPlan, worked: boolean): void {
  const { working, pending } = bucketKeys(vault, applicationId, plan.settings.destination);
  const key = pending.get();
  if (!key || fingerprint(plan, key) !== plan.newKey) return;
  if (worked) working.put(key);
  // With no other to go back to, the owner may yet give it the rights that it lacks.
  if (working.get()) pending.remove();
}

const fingerprint = ({ id }: BackupPlan, key: Variables) =>
  createHash('sha256')
    .update(JSON.stringify([id, key]))
    .digest('hex')
    .slice(0, 12);
