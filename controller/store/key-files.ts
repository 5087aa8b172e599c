import { join } from 'node:path';
import type { KeyLocation } from '../contract/desktop.ts';

/** Where the key that seals a store's secrets can be. */
export const keyFiles = (stateDir: string): Record<KeyLocation, string> => ({
  file: join(stateDir, 'secrets.key'),
  keyring: join(stateDir, 'secrets.key.keyring'),
});
