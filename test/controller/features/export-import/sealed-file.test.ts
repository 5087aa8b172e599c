import { createDecipheriv, scryptSync } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { seal, unseal } from '../../../../controller/features/export-import/sealed-file.ts';
import { shared } from '../../../support/clean-up.ts';

const passphrase = 'sésame, ouvre-toi';
const made = shared(async () => ({
  file: await buffer(seal(Readable.from(['first', 'other'].map((text) => Buffer.from(text))), passphrase)),
}));
const [header, record] = [72, 25];

/** In pieces that end anywhere, as a network gives them. */
function open(file, typed = passphrase) {
  const pieces = Array.from({ length: Math.ceil(file.length / 7) }, (_, at) => file.subarray(at * 7, at * 7 + 7));
  return buffer(unseal(Readable.from(pieces), typed)).then(String, (error) => error.message);
}
const flipped = (at) => made.file.map((byte, index) => (index === at ? byte ^ 1 : byte));

test('it opens with its passphrase, however a keyboard composes the accents, and with no other', async () => {
  expect(await open(made.file, passphrase.normalize('NFD'))).toBe('firstother');
  expect(await open(made.file, 'sesame, ouvre-toi')).toMatch(/not the passphrase/);
});

test('it is laid out as docs/export-and-import.md says', () => {
  const { file } = made;
  expect(file.subarray(0, 16).toString()).toBe('HALLVI-EXPORT\n\x00\x01');
  const derived = scryptSync(passphrase, file.subarray(16, 48), 48, { N: 2 ** 17, r: 8, p: 1, maxmem: 2 ** 28 });
  expect(file.subarray(48, 64)).toEqual(derived.subarray(32));
  const second = file.subarray(header + record, header + 2 * record);
  const decipher = createDecipheriv('aes-256-gcm', derived.subarray(0, 32), Buffer.from(`${'00'.repeat(11)}01`, 'hex'));
  decipher.setAuthTag(second.subarray(9));
  expect([second.readUInt32BE(), decipher.update(second.subarray(4, 9)) + decipher.final()]).toEqual([5, 'other']);
});

test('a file that is cut, altered, reordered, lengthened, newer or something else is refused by name', async () => {
  const { file } = made;
  const [first, second] = [0, 1].map((at) => file.subarray(header + at * record, header + (at + 1) * record));
  const cases = [
    [file.subarray(0, 40), /ends early/],
    [file.subarray(0, header + 2 * record), /ends early/],
    [flipped(20), /altered or damaged/],
    [flipped(header + 6), /altered or damaged/],
    [Buffer.concat([file.subarray(0, header), second, first, file.subarray(-20)]), /altered or damaged/],
    [Buffer.concat([file, first]), /altered or damaged/],
    [Buffer.concat([file.subarray(0, 15), Buffer.of(2)]), /newer Hallvi \(file format 2\)/],
    [Buffer.from('PK\x03\x04 a zip of it'), /not a Hallvi export/],
    [Buffer.alloc(0), /not a Hallvi export/],
  ];
  expect(await Promise.all(cases.map(([bytes]) => open(bytes)))).toEqual(
    cases.map(([, why]) => expect.stringMatching(why)),
  );
});
