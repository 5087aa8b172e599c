import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadKey } from '../../../controller/vault/key.ts';
import { scratchFolder } from '../../support/scratch.ts';

// test/electron/keyring.test.ts uses a real keyring. These are the failures that a real one will not stage.
const keyring = { encrypt: (text) => Buffer.from(text).reverse(), decrypt: (data) => data.reverse().toString() };

test('a keyring that does not give the key back is not trusted with it', () => {
  const folder = scratchFolder();
  const forgetful = { ...keyring, decrypt: () => Buffer.alloc(32).toString('base64') };
  const { key, keeping } = loadKey(folder, forgetful, false);

  expect(() => keeping.moveTo('keyring')).toThrow('The key was not moved');
  expect(readdirSync(folder)).toEqual(['secrets.key']);
  expect(loadKey(folder, undefined, true).key).toEqual(key);
});

test('after a crash in the middle of a move, the key opens and is not called protected', () => {
  const folder = scratchFolder();
  const { key } = loadKey(folder, keyring, false);
  writeFileSync(join(folder, 'secrets.key'), key.toString('base64'));

  const after = loadKey(folder, keyring, true);
  expect([after.key, after.keeping.location()]).toEqual([key, 'file']);
  after.keeping.moveTo('keyring');
  expect(readdirSync(folder)).toEqual(['secrets.key.keyring']);
});

test('a damaged key that sealed nothing does not hide the key that replaces it', () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'secrets.key'), 'damaged');
  const { key } = loadKey(folder, keyring, false);
  expect(loadKey(folder, keyring, true).key).toEqual(key);
});
