import { expect, test, vi } from 'vitest';
import { systemKeyring } from '../../electron/keyring.ts';

// keyring.test.ts uses the calls of the Electron that is installed. These are all that Electron 46 has.
const safeStorage = vi.hoisted(() => ({ encryptStringAsync: vi.fn(), decryptStringAsync: vi.fn() }));
vi.mock('electron', () => ({ safeStorage }));

test('the asynchronous calls are enough, and say when a key should be encrypted again', async () => {
  safeStorage.encryptStringAsync.mockImplementation(async (text) => Buffer.from(`v11${text}`));
  safeStorage.decryptStringAsync.mockImplementation(async (data) => ({
    result: data.toString().slice(3),
    shouldReEncrypt: true,
  }));
  expect(await systemKeyring.decrypt(await systemKeyring.encrypt('key'))).toEqual({ text: 'key', isOutdated: true });
});

test.runIf(process.platform === 'linux')('their built-in password does not count as a keyring', async () => {
  safeStorage.encryptStringAsync.mockResolvedValue(Buffer.from('v10...'));
  await expect(systemKeyring.encrypt('key')).rejects.toThrow('This desktop has no keyring');
});
