import { safeStorage } from 'electron';
import type { Keyring } from '../controller/index.ts';

const onLinux = process.platform === 'linux';

/** How Chromium marks what it encrypted on a Linux with no keyring: by a password built into it, which protects nothing. */
const builtInPasswordMark = 'v10';

/** Electron 42 added the asynchronous calls, which also read what the others wrote. */
const hasAsyncCalls = (): boolean => 'encryptStringAsync' in safeStorage;

/** It touches the keyring only when used, so an owner who keeps the key in a file is not prompted at each start. */
export const systemKeyring: Keyring = {
  async encrypt(text) {
    const data = await encrypt(text).catch(() => undefined);
    if (data && !(onLinux && data.toString('latin1').startsWith(builtInPasswordMark))) return data;
    throw new Error(
      onLinux
        ? 'This desktop has no keyring that Hallvi can use. Install or unlock GNOME Keyring or KWallet, then start Hallvi again.'
        : 'The Keychain refused Hallvi. Start Hallvi again, and choose Allow when macOS asks.',
    );
  },
  async decrypt(data) {
    if (!hasAsyncCalls()) return { text: safeStorage.decryptString(data), isOutdated: false };
    const { result, shouldReEncrypt } = await safeStorage.decryptStringAsync(data);
    return { text: result, isOutdated: shouldReEncrypt };
  },
};

async function encrypt(text: string): Promise<Buffer> {
  return hasAsyncCalls() ? safeStorage.encryptStringAsync(text) : safeStorage.encryptString(text);
}
