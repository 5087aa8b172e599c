import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { StartFailure } from '../contract/start-failure.ts';
import {
  allSealedSecrets,
  anySealedValue,
  deleteSecret,
  findSealedSecret,
  saveSealedSecret,
} from '../store/secrets.ts';
import type { Store } from '../store/store.ts';
import { allVariables } from '../store/variables.ts';
import { type KeyKeeping, type Keyring, loadKey } from './key.ts';
import { createRedactor, type Redactor } from './redactor.ts';

/** Keeps secrets sealed, and keeps them out of every other text. */
export interface Vault extends Omit<Redactor, 'hold' | 'show'> {
  keyKeeping: KeyKeeping;
  seal(text: string): Buffer;
  unseal(sealed: Buffer): string;
  /** `scope` is an application's id, or a word for what Hallvi itself holds. */
  put(scope: string, name: string, value: string): void;
  get(scope: string, name: string): string | undefined;
  remove(scope: string, name: string): void;
  /** Call it once a change to the variables is committed. Their values are shown, unless a stored secret has the same. */
  showVariables(): void;
}

const nonceBytes = 12;
const tagBytes = 16;

/** Rejects with a StartFailure if the folder's key is out of reach, or is not the one that sealed the store. */
export async function openVault(store: Store, stateDir: string, keyring?: Keyring): Promise<Vault> {
  const { key, keeping } = await loadKey(stateDir, keyring, anySealedValue(store) !== undefined);
  return { ...createVault(store, key), keyKeeping: keeping };
}

export function createVault(store: Store, key: Buffer): Omit<Vault, 'keyKeeping'> {
  const { hold, show, ...redactor } = createRedactor();

  function seal(text: string): Buffer {
    const nonce = randomBytes(nonceBytes);
    const cipher = createCipheriv('aes-256-gcm', key, nonce);
    return Buffer.concat([nonce, cipher.update(text, 'utf8'), cipher.final(), cipher.getAuthTag()]);
  }

  function unseal(sealed: Buffer): string {
    const decipher = createDecipheriv('aes-256-gcm', key, sealed.subarray(0, nonceBytes), { authTagLength: tagBytes });
    decipher.setAuthTag(sealed.subarray(-tagBytes));
    return Buffer.concat([decipher.update(sealed.subarray(nonceBytes, -tagBytes)), decipher.final()]).toString('utf8');
  }

  const sample = anySealedValue(store);
  try {
    if (sample) unseal(sample);
    for (const { name, sealedValue } of allSealedSecrets(store)) hold(name, unseal(sealedValue));
  } catch {
    throw new StartFailure(
      'key-unavailable',
      'The secrets key in the state folder is not the one that sealed this database. Put the matching key back from a backup.',
    );
  }

  function showVariables(): void {
    show(allVariables(store), () => allSealedSecrets(store).map(({ sealedValue }) => unseal(sealedValue)));
  }
  showVariables();

  return {
    ...redactor,
    showVariables,
    seal,
    unseal,
    put(scope, name, value) {
      saveSealedSecret(store, scope, name, seal(value));
      hold(name, value);
    },
    get(scope, name) {
      const sealed = findSealedSecret(store, scope, name);
      return sealed && unseal(sealed);
    },
    // The value stays redacted until Hallvi restarts: a server may go on printing it.
    remove: (scope, name) => deleteSecret(store, scope, name),
  };
}
