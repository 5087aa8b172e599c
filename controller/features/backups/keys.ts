/** These are kept apart from the application's secrets, which its containers get: it must not be able to delete its own backups. */
import { type BackupSettings, isBucket } from '../../contract/backups.ts';
import { Refusal } from '../../contract/refusal.ts';
import { quote } from '../../hosts/quote.ts';
import { generateSecret } from '../../vault/generate.ts';
import type { Vault } from '../../vault/vault.ts';

const passwordScope = (applicationId: string) => `backups ${applicationId}`;
/** A key is only ever used for the bucket that it was given for. */
const bucketScope = (applicationId: string, destination: string) =>
  `backups ${destination.split('/', 4).join('/')} ${applicationId}`;

export function resticPassword(vault: Vault, applicationId: string): string | undefined {
  return vault.get(passwordScope(applicationId), 'RESTIC_PASSWORD');
}

export function saveBucketKey(
  vault: Vault,
  applicationId: string,
  { destination, keyId, secret }: { destination: string; keyId: string; secret: string },
): void {
  vault.put(bucketScope(applicationId, destination), 'AWS_ACCESS_KEY_ID', keyId);
  vault.put(bucketScope(applicationId, destination), 'AWS_SECRET_ACCESS_KEY', secret);
}

export function bucketKey(vault: Vault, applicationId: string, destination: string): Record<string, string> {
  const names = isBucket(destination) ? ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY'] : [];
  return Object.fromEntries(
    names.map((name) => {
      const value = vault.get(bucketScope(applicationId, destination), name);
      if (value === undefined)
        throw new Refusal(409, 'Hallvi has no access key for that bucket. The owner enters it on the Backups screen.');
      return [name, value];
    }),
  );
}

/** The first call makes the password. It never changes, and is stored before any repository can have it. */
export function keysFile(vault: Vault, applicationId: string, { destination, region }: BackupSettings): string {
  if (!resticPassword(vault, applicationId))
    vault.put(passwordScope(applicationId), 'RESTIC_PASSWORD', generateSecret());
  const variables = {
    RESTIC_PASSWORD: resticPassword(vault, applicationId),
    ...bucketKey(vault, applicationId, destination),
    ...(region && { AWS_DEFAULT_REGION: region }),
  };
  return Object.entries(variables)
    .map(([name, value]) => `export ${quote(`${name}=${value}`)}\n`)
    .join('');
}
