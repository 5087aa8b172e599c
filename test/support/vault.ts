import { randomBytes } from 'node:crypto';
import { createVault } from '../../controller/vault/vault.ts';

/** A real vault on a new store, under a key that is kept nowhere. */
export const scratchVault = (store) => createVault(store, randomBytes(32));
