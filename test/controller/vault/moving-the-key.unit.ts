import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadKey } from '../../../controller/vault/key.ts';
import { scratchFolder } from '../../support/scratch.ts';

// test/electron/keyring.test.ts uses a real keyring. These are the failures that a real one will not stage.
const keyringOf = (version) => ({
  encrypt: async (text) => Buffer.from(version + text),
  decrypt: async (data) => ({ text: data.toString().slice(2), isOutdated: !data.toString().startsWith(version) }),
});
const keyring = keyringOf('v1');
const refuse = () => Promise.reject(new Error('It is locked'));
const locked = { encrypt: refuse, decrypt: refuse };
const encryptedKey = (folder) => readFileSync(join(folder, 'secrets.key.keyring'), 'utf8');

test('a keyring that does not give the key back is not trusted with it', async () => {
  const folder = scratchFolder();
  const forgetful = { ...keyring, decrypt: async () => ({ text: Buffer.alloc(32).toString('base64') }) };
  const { key, keeping } = await loadKey(folder, forgetful, false);

  await expect(keeping.moveTo('keyring')).rejects.toThrow('The key was not moved');
  expect(readdirSync(folder)).toEqual(['secrets.key']);
  expect((await loadKey(folder, undefined, true)).key).toEqual(key);
});

test('after a crash in the middle of a move, the key opens and is not called protected', async () => {
  const folder = scratchFolder();
  const { key } = await loadKey(folder, keyring, false);
  writeFileSync(join(folder, 'secrets.key'), key.toString('base64'));

  const after = await loadKey(folder, keyring, true);
  expect([after.key, after.keeping.location()]).toEqual([key, 'file']);
  await after.keeping.moveTo('keyring');
  expect(readdirSync(folder)).toEqual(['secrets.key.keyring']);
});

test('moves that overlap leave one copy, which opens', async () => {
  const folder = scratchFolder();
  const { key, keeping } = await loadKey(folder, keyring, false);
  await Promise.all(['keyring', 'file', 'keyring', 'file'].map(keeping.moveTo));
  expect(readdirSync(folder)).toHaveLength(1);
  expect((await loadKey(folder, keyring, true)).key).toEqual(key);
});

test('a damaged key that sealed nothing does not hide the key that replaces it', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'secrets.key'), 'damaged');
  const { key } = await loadKey(folder, keyring, false);
  expect((await loadKey(folder, keyring, true)).key).toEqual(key);
});

test('a key that is locked away stops the start, and is kept even if it sealed nothing', async () => {
  const folder = scratchFolder();
  await loadKey(folder, keyring, false);
  const before = encryptedKey(folder);
  await expect(loadKey(folder, locked, true)).rejects.toMatchObject({ kind: 'key-unavailable' });
  expect([readdirSync(folder), encryptedKey(folder)]).toEqual([['secrets.key.keyring'], before]);

  await loadKey(folder, locked, false);
  const [fresh, kept] = readdirSync(folder).sort();
  expect([fresh, readFileSync(join(folder, kept), 'utf8')]).toEqual(['secrets.key', before]);
});

test('when the keyring changes its own key, ours is encrypted again, or else left as it is', async () => {
  const folder = scratchFolder();
  const { key } = await loadKey(folder, keyring, false);
  expect((await loadKey(folder, { ...keyringOf('v2'), encrypt: refuse }, true)).key).toEqual(key);
  expect(encryptedKey(folder)).toMatch(/^v1/);
  expect((await loadKey(folder, keyringOf('v2'), true)).key).toEqual(key);
  expect(encryptedKey(folder)).toBe(`v2${key.toString('base64')}`);
});
