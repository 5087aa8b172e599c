import { open, rm } from 'node:fs/promises';
import { resolve } from 'node:path';
import { version } from '../../contract/version.ts';
import { ownKeyFile } from '../../hosts/ssh/key-pairs.ts';
import { readIfPresent } from '../../service/files.ts';
import { migrations } from '../../store/migrations/index.ts';
import { now, type Store, storeFile } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import type { Manifest } from './manifest.ts';
import { recordBytes, seal } from './sealed-file.ts';
import { draftFolder } from './stages.ts';

/** Copies the store as it is at one moment, while Hallvi goes on working, and hands `send` the sealed file's bytes. */
export async function exportState(
  { stateDir, store, vault }: { stateDir: string; store: Store; vault: Vault },
  { passphrase, home }: { passphrase: string; home: string },
  send: (file: AsyncIterable<Buffer>) => Promise<void>,
): Promise<void> {
  const draft = await draftFolder(stateDir);
  try {
    await store.copyTo(storeFile(draft));
    const copy = await open(storeFile(draft));
    async function* records(): AsyncGenerator<Buffer> {
      const manifest: Manifest = {
        hallvi: version,
        storeFormat: migrations.length,
        storeBytes: (await copy.stat()).size,
        exportedAt: now(),
        stateDir: resolve(stateDir),
        home,
        secretsKey: vault.keyKeeping.copy(),
        sshKey: readIfPresent(ownKeyFile(stateDir)) ?? null,
      };
      yield Buffer.from(JSON.stringify(manifest));
      yield* copy.createReadStream({ highWaterMark: recordBytes, autoClose: false });
    }
    await send(seal(records(), passphrase)).finally(() => copy.close());
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
