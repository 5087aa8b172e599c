import type { Store } from '../../store/store.ts';

/** Keeps the value, and takes the place of any secret that has the new name. */
export function renameSecret(store: Store, scope: string, name: string, newName: string): void {
  store.run('UPDATE OR REPLACE secrets SET name = ? WHERE scope = ? AND name = ?', newName, scope, name);
}

/** Hallvi then knows of no running release, until it inspects the server again. */
export function forgetObserved(store: Store, applicationId: string): void {
  store.run('UPDATE stacks SET seen = NULL WHERE applicationId = ?', applicationId);
}
