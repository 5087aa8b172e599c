import { randomBytes } from 'node:crypto';
import { closeSync, existsSync, fsyncSync, openSync, readFileSync, renameSync, rmSync } from 'node:fs';
import type { KeyLocation } from '../contract/desktop.ts';
import { messageOf, Refusal } from '../contract/refusal.ts';
import { StartFailure } from '../contract/start-failure.ts';
import { replaceFile } from '../service/files.ts';
import { keyFiles } from '../store/key-files.ts';

/** The system keyring, as the desktop app reaches it. It encrypts the key, and the result stays in the state folder. */
export interface Keyring {
  /** Rejects with a sentence for the owner where the system has no keyring that really protects. */
  encrypt(text: string): Promise<Buffer>;
  /** `isOutdated` says that the keyring has changed its own key since, and the text should be encrypted again. */
  decrypt(data: Buffer): Promise<{ text: string; isOutdated: boolean }>;
}

/** Where a folder's key is kept. */
export interface KeyKeeping {
  location(): KeyLocation;
  /** Why the keyring cannot take the key, if it cannot. Asking may make the system prompt the owner. */
  keyringProblem(): Promise<string | null>;
  /** Refuses, and leaves the key where it is, unless the keyring gives back what it was given. */
  moveTo(location: KeyLocation): Promise<void>;
  /** The key as its plain file holds it. Only an export, which the owner seals, may have this. */
  copy(): string;
}

const keyBytes = 32;
const headless: Keyring = { encrypt: needDesktopApp, decrypt: needDesktopApp };

async function needDesktopApp(): Promise<never> {
  throw new Error('Only the desktop app can open the system keyring, and this Hallvi runs headless.');
}

/** Finds the folder's key. A new one is made only when `inUse` is false, since it could open nothing already sealed. */
export async function loadKey(
  stateDir: string,
  keyring: Keyring | undefined = headless,
  inUse: boolean,
): Promise<{ key: Buffer; keeping: KeyKeeping }> {
  const files = keyFiles(stateDir);
  // A crash during a move leaves both copies, and a key that is in a plain file is not protected.
  const location = (): KeyLocation => (existsSync(files.file) || !existsSync(files.keyring) ? 'file' : 'keyring');

  async function read(): Promise<string> {
    const place = location();
    const file = files[place];
    if (!existsSync(file)) throw new Error(`${file} is missing. Put it back from a backup of the state folder.`);
    const data = readFileSync(file);
    const { text, isOutdated } =
      place === 'file' ? { text: data.toString(), isOutdated: false } : await decrypt(keyring, data);
    if (Buffer.from(text, 'base64').length !== keyBytes)
      throw new Error(`${file} is damaged. Put it back from a backup of the state folder.`);
    // The present copy still opens, so a failure can wait for the next start.
    if (isOutdated) await write(text, 'keyring').catch(() => {});
    return text;
  }

  async function write(text: string, place: KeyLocation): Promise<void> {
    const data = place === 'file' ? text : await encrypt(keyring, text);
    // Nothing is awaited from here on, or two moves at once could each remove the other's copy.
    replaceFile(files[place], data);
    // The new copy's name must be on the disk before the old copy goes.
    flushFolder(stateDir);
    rmSync(files[place === 'file' ? 'keyring' : 'file'], { force: true });
  }

  async function replaceUnreadable(error: unknown): Promise<string> {
    const message = `Hallvi cannot reach the key that seals its secrets. ${messageOf(error)}`;
    if (inUse) throw new StartFailure('key-unavailable', message);
    // It may be locked only for now, and may have sealed a backup of the database.
    for (const file of Object.values(files)) if (existsSync(file)) renameSync(file, `${file}.unread-${Date.now()}`);
    const text = randomBytes(keyBytes).toString('base64');
    // Settings says that it is in a file, and why.
    await write(text, 'keyring').catch(() => write(text, 'file'));
    return text;
  }

  const key = Buffer.from(await read().catch(replaceUnreadable), 'base64');
  const copy = () => key.toString('base64');
  return {
    key,
    keeping: {
      location,
      copy,
      keyringProblem: () => keyring.encrypt('trial').then(() => null, messageOf),
      moveTo: (place) =>
        write(copy(), place).catch((error) => {
          throw new Refusal(409, `The key was not moved. ${messageOf(error)}`);
        }),
    },
  };
}

async function encrypt(keyring: Keyring, text: string): Promise<Buffer> {
  const data = await keyring.encrypt(text);
  if ((await decrypt(keyring, data)).text !== text) throw new Error('The new copy did not read back as the same key.');
  return data;
}

function decrypt(keyring: Keyring, data: Buffer): ReturnType<Keyring['decrypt']> {
  return keyring.decrypt(data).catch((error) => {
    throw new Error(
      keyring === headless
        ? 'The key is in the system keyring, which only the desktop app can open. Start the app. To run headless, first move the key to a file in its Settings.'
        : `The system keyring did not release it (${messageOf(error)}). Unlock the keyring and try again.`,
    );
  });
}

function flushFolder(path: string): void {
  const handle = openSync(path, 'r');
  try {
    fsyncSync(handle);
  } finally {
    closeSync(handle);
  }
}
