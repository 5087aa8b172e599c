/** Turns an export into a complete state beside the present one, which it does not touch. */
import { renameSync, rmSync } from 'node:fs';
import { rm, stat, writeFile } from 'node:fs/promises';
import type { ImportSummary } from '../../contract/export-import.ts';
import { ownKeyFile } from '../../hosts/ssh/key-pairs.ts';
import { replaceFile } from '../../service/files.ts';
import { listApplications } from '../../store/applications.ts';
import { keyFiles } from '../../store/key-files.ts';
import { migrations } from '../../store/migrations/index.ts';
import { openStore, type Store, storeFile } from '../../store/store.ts';
import type { Keyring } from '../../vault/key.ts';
import { openVault } from '../../vault/vault.ts';
import { adaptToThisComputer } from './adapt.ts';
import { type Manifest, manifestSchema } from './manifest.ts';
import { damaged, fromNewerRelease, unseal } from './sealed-file.ts';
import { draftFolder, stageFolder } from './stages.ts';

export interface Destination {
  stateDir: string;
  home: string;
  keyring?: Keyring;
  /** Decides who can sign in to the imported state. It returns what the owner should know of that. */
  chooseOwner(imported: Store): string[] | Promise<string[]>;
}

/** Leaves the state in the `checked` stage, or refuses and leaves nothing. */
export async function checkImport(
  file: AsyncIterable<Buffer>,
  passphrase: string,
  destination: Destination,
): Promise<ImportSummary> {
  const draft = await draftFolder(destination.stateDir);
  try {
    const summary = await prepare(draft, await unpack(unseal(file, passphrase), draft), destination);
    const checked = stageFolder(destination.stateDir, 'checked');
    rmSync(checked, { recursive: true, force: true });
    renameSync(draft, checked);
    return summary;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

async function unpack(records: AsyncGenerator<Buffer>, draft: string): Promise<Manifest> {
  const manifest = parseManifest((await records.next()).value);
  if (manifest.storeFormat > migrations.length) throw fromNewerRelease(`version ${manifest.hallvi}`);
  await writeFile(storeFile(draft), records, { mode: 0o600, flush: true });
  if ((await stat(storeFile(draft))).size !== manifest.storeBytes) throw damaged();
  replaceFile(keyFiles(draft).file, manifest.secretsKey);
  if (manifest.sshKey) replaceFile(ownKeyFile(draft), manifest.sshKey);
  return manifest;
}

function parseManifest(record: Buffer | undefined): Manifest {
  try {
    return manifestSchema.parse(JSON.parse(String(record)));
  } catch {
    throw damaged();
  }
}

/** Opening it as a controller would migrates it, and proves that every secret unseals. */
async function prepare(draft: string, manifest: Manifest, destination: Destination): Promise<ImportSummary> {
  const store = openStore(draft);
  try {
    const { keyKeeping } = await openVault(store, draft, destination.keyring);
    if (!(await keyKeeping.keyringProblem())) await keyKeeping.moveTo('keyring');
    const notes = [
      ...store.write(() => adaptToThisComputer(store, manifest, destination)),
      ...(await destination.chooseOwner(store)),
    ];
    return { exportedAt: manifest.exportedAt, applications: listApplications(store).map(({ name }) => name), notes };
  } finally {
    store.close();
  }
}
