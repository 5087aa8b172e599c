import { deleteEarlierSecret, keepEarlierSecret, sealedEarlierValues } from '../store/secrets.ts';
import type { Keeping } from './environment.ts';

/** The value that it had becomes an earlier one, and one that is brought back stops being that. */
export function replaceSecret(keeping: Keeping, name: string, value: string): void {
  const { store, vault } = keeping;
  const { id } = keeping.application;
  if (vault.get(id, name) === value) return;
  store.write(() => {
    keepEarlierSecret(store, id, name);
    forgetEarlierValue(keeping, name, value);
    vault.put(id, name, value);
    store.announce({ topic: 'application', applicationId: id });
  });
}

/** Its value becomes an earlier one. One that the owner has `disclosed` is not kept, since that would go on hiding it. */
export function removeSecret(keeping: Keeping, name: string, { disclosed }: { disclosed?: string } = {}): void {
  const { store, vault } = keeping;
  const { id } = keeping.application;
  store.write(() => {
    keepEarlierSecret(store, id, name);
    if (disclosed !== undefined) forgetEarlierValue(keeping, name, disclosed);
    vault.remove(id, name);
    store.announce({ topic: 'application', applicationId: id });
  });
}

function forgetEarlierValue({ store, vault, application }: Keeping, name: string, value: string): void {
  for (const earlier of sealedEarlierValues(store, application.id, name))
    if (vault.unseal(earlier.sealedValue) === value) deleteEarlierSecret(store, earlier.id);
}

/** Newest first. */
export function earlierValues({ store, vault, application }: Keeping, name: string): string[] {
  return sealedEarlierValues(store, application.id, name).map(({ sealedValue }) => vault.unseal(sealedValue));
}
