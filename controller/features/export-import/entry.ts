/** Importing with no controller running, for `hallvi import`. */
import { existsSync, mkdirSync } from 'node:fs';
import type { ImportSummary } from '../../contract/export-import.ts';
import { Refusal } from '../../contract/refusal.ts';
import { lockStateFolder } from '../../store/lock.ts';
import { readSetting, writeSetting } from '../../store/settings.ts';
import { openStore, type Store, storeFile } from '../../store/store.ts';
import { hashPassphrase } from '../../vault/passphrase.ts';
import { checkImport } from './import.ts';
import { agreeToImport, finishImport } from './pending-import.ts';

/** Anyone can run a command, so this takes only a folder that has no owner, as `hallvi serve` does for its first link. */
export async function importIntoNewFolder(
  file: AsyncIterable<Buffer>,
  askPassphrase: () => Promise<string>,
  place: { stateDir: string; home: string },
): Promise<ImportSummary> {
  const { stateDir } = place;
  refuseOwnedFolder(stateDir);
  const passphrase = await askPassphrase();
  // Typing may have taken a while.
  refuseOwnedFolder(stateDir);

  // A state from the desktop app may have no passphrase, and a headless controller has no other way in.
  async function chooseOwner(imported: Store): Promise<string[]> {
    if (readSetting(imported, 'owner')?.passphrase) return ['Sign in with the owner’s passphrase of the old computer.'];
    writeSetting(imported, 'owner', { passphrase: await hashPassphrase(passphrase) });
    return ['Sign in with the passphrase of this file. Settings can change it.'];
  }

  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  const unlock = lockStateFolder(stateDir);
  const summary = await checkImport(file, passphrase, { ...place, chooseOwner }).finally(unlock);
  agreeToImport(stateDir);
  finishImport(stateDir);
  return summary;
}

function refuseOwnedFolder(stateDir: string): void {
  finishImport(stateDir);
  if (!existsSync(storeFile(stateDir))) return;
  const store = openStore(stateDir);
  const owned = readSetting(store, 'owner') !== null;
  store.close();
  if (owned)
    throw new Refusal(
      409,
      `${stateDir} already has an owner, and was not changed. Import as that owner under Settings, Export and import, or name an unused folder with --state-dir.`,
    );
}
