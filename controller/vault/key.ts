import { randomBytes } from 'node:crypto';
import { closeSync, existsSync, fsyncSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import type { KeyLocation } from '../contract/desktop.ts';
import { messageOf, Refusal } from '../contract/refusal.ts';
import { StartFailure } from '../contract/start-failure.ts';
import { keyFiles } from '../store/key-files.ts';

/**
 * The system keyring, as the desktop app reaches it. It guards the key; the guarded copy stays in the state folder.
 * `encrypt` throws a sentence for the owner where the system has no keyring that really protects.
 */
export interface Keyring {
  encrypt(text: string): Buffer;
  decrypt(data: Buffer): string;
}

/** Where a folder's key is kept. */
export interface KeyKeeping {
  location(): KeyLocation;
  /** Why the keyring cannot take the key, if it cannot. Asking may make the system prompt the owner. */
  keyringProblem(): string | null;
  /** Refuses, and leaves the key where it is, unless the new copy has been read back. */
  moveTo(location: KeyLocation): void;
  /** The key as its plain file holds it. Only an export, which the owner seals, may have this. */
  copy(): string;
}

const headless: Keyring = { encrypt: needDesktopApp, decrypt: needDesktopApp };

function needDesktopApp(): never {
  throw new Error('Only the desktop app can open the system keyring, and this Hallvi runs headless.');
}

/** Finds the folder's key. A new one is made only when `inUse` is false, since it could open nothing already sealed. */
export function loadKey(
  stateDir: string,
  keyring: Keyring | undefined = headless,
  inUse: boolean,
): { key: Buffer; keeping: KeyKeeping } {
  const fileOf = (place: KeyLocation) => keyFiles(stateDir)[place];
  // A crash during a move leaves both copies, and a key that is in a plain file is not protected.
  const location = (): KeyLocation =>
    existsSync(fileOf('file')) || !existsSync(fileOf('keyring')) ? 'file' : 'keyring';

  function read(place: KeyLocation, file = fileOf(place)): Buffer {
    if (!existsSync(file)) throw new Error(`${file} is missing. Put it back from a backup of the state folder.`);
    const data = readFileSync(file);
    const found = Buffer.from(place === 'file' ? data.toString() : release(keyring, data), 'base64');
    if (found.length !== 32) throw new Error(`${file} is damaged. Put it back from a backup of the state folder.`);
    return found;
  }

  function write(kept: Buffer, place: KeyLocation): void {
    const text = kept.toString('base64');
    const draft = `${fileOf(place)}.new`;
    try {
      writeFileSync(draft, place === 'file' ? text : keyring.encrypt(text), { mode: 0o600 });
      if (!read(place, draft).equals(kept)) throw new Error('The new copy did not read back as the same key.');
      flush(draft);
      renameSync(draft, fileOf(place));
    } finally {
      rmSync(draft, { force: true });
    }
    // The new copy's name must be on the disk before the old copy goes.
    flush(stateDir);
    rmSync(fileOf(place === 'file' ? 'keyring' : 'file'), { force: true });
  }

  function readOrMake(): Buffer {
    try {
      return read(location());
    } catch (error) {
      const message = `Hallvi cannot reach the key that seals its secrets. ${messageOf(error)}`;
      if (inUse) throw new StartFailure('key-unavailable', message);
    }
    const made = randomBytes(32);
    try {
      write(made, 'keyring');
    } catch {
      // Settings says that it is in a file, and why.
      write(made, 'file');
    }
    return made;
  }

  function keyringProblem(): string | null {
    try {
      keyring.encrypt('trial');
      return null;
    } catch (error) {
      return messageOf(error);
    }
  }

  function moveTo(place: KeyLocation): void {
    try {
      write(key, place);
    } catch (error) {
      throw new Refusal(409, `The key was not moved. ${messageOf(error)}`);
    }
  }

  const key = readOrMake();
  return { key, keeping: { location, keyringProblem, moveTo, copy: () => key.toString('base64') } };
}

function release(keyring: Keyring, guarded: Buffer): string {
  if (keyring === headless) {
    throw new Error(
      'The key is in the system keyring, which only the desktop app can open. Start the app. To run headless, first move the key to a file in its Settings.',
    );
  }
  try {
    return keyring.decrypt(guarded);
  } catch (error) {
    throw new Error(`The system keyring did not release it (${messageOf(error)}). Unlock the keyring and try again.`);
  }
}

function flush(path: string): void {
  const handle = openSync(path, 'r');
  try {
    fsyncSync(handle);
  } finally {
    closeSync(handle);
  }
}
