import { deleteEarlierSecret, keepEarlierSecret, sealedEarlierValues } from '../store/secrets.ts';
import type { Keeping } from './environment.ts';

/** The value that it had becomes an earlier one, and one that is brought back stops being that. */
export function replaceSecret({ store, vault, application: { id } }: Keeping, name: string, value: string): void {
  if (vault.get(id, name) === value) return;
  store.write(() => {
    keepEarlierSecret(store, id, name);
    for (const earlier of sealedEarlierValues(store, id, name))
      if (vault.unseal(earlier.sealedValue) === value) deleteEarlierSecret(store, earlier.id);
    vault.put(id, name, value);
    store.announce({ topic: 'application', applicationId: id });
  });
}

export function removeSecret({ store, vault, application: { id } }: Keeping, name: string): void {
  store.write(() => {
    keepEarlierSecret(store, id, name);
    vault.remove(id, name);
    store.announce({ topic: 'application', applicationId: id });
  });
}

/** Newest first. */
export function earlierValues({ store, vault, application }: Keeping, name: string): string[] {
  return sealedEarlierValues(store, application.id, name).map(({ sealedValue }) => vault.unseal(sealedValue));
}
