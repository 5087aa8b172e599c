import type { Store } from '../store/store.ts';
import type { Vault } from './vault.ts';

/** The two places where Hallvi keeps things. */
export interface Stores {
  store: Store;
  vault: Vault;
}
