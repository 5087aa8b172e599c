/** The envelope of an export: a header, then numbered records under AES-256-GCM. docs/export-and-import.md is its specification. */
import { createCipheriv, createDecipheriv, createHash, randomBytes, scrypt } from 'node:crypto';
import { Refusal } from '../../contract/refusal.ts';

const magic = Buffer.from('HALLVI-EXPORT\n');
const formatVersion = 1;
const saltBytes = 32;
const checkBytes = 16;
const checksumBytes = 8;
const tagBytes = 16;
export const recordBytes = 2 ** 20;

export const damaged = () =>
  new Refusal(400, 'The file has been altered or damaged since it was exported. Copy it again, or export a new one.');

/** `records` are of 1 to `recordBytes` bytes. */
export async function* seal(records: AsyncIterable<Buffer>, passphrase: string): AsyncGenerator<Buffer> {
  const salt = randomBytes(saltBytes);
  const { key, check } = await deriveKey(passphrase, salt);
  const header = Buffer.concat([magic, bigEndian(formatVersion, 2), salt, check]);
  yield Buffer.concat([header, checksumOf(header)]);

  let number = 0;
  const sealRecord = (record: Buffer) => {
    const cipher = createCipheriv('aes-256-gcm', key, nonceOf(number++));
    return Buffer.concat([bigEndian(record.length, 4), cipher.update(record), cipher.final(), cipher.getAuthTag()]);
  };
  for await (const record of records) yield sealRecord(record);
  // An empty record marks the end, so that a file cut between two records is noticed.
  yield sealRecord(Buffer.alloc(0));
}

/** Each record has been checked when it is given. The file is whole only if the generator ends without throwing. */
export async function* unseal(file: AsyncIterable<Buffer>, passphrase: string): AsyncGenerator<Buffer> {
  const take = byteReader(file);
  async function need(length: number): Promise<Buffer> {
    const bytes = await take(length);
    if (bytes.length === length) return bytes;
    throw new Refusal(400, 'The file ends early, so it was not copied whole. Copy it again, or export a new one.');
  }

  if (!(await take(magic.length)).equals(magic))
    throw new Refusal(400, 'This is not a Hallvi export. Choose the .hallvi file as it was saved, unzipped.');
  const version = await need(2);
  if (version.readUInt16BE() > formatVersion) throw fromNewerRelease(`file format ${version.readUInt16BE()}`);
  const [salt, check] = [await need(saltBytes), await need(checkBytes)];
  // The checksum is what tells a damaged header from a wrong passphrase.
  if (!(await need(checksumBytes)).equals(checksumOf(Buffer.concat([magic, version, salt, check])))) throw damaged();
  const derived = await deriveKey(passphrase, salt);
  if (!derived.check.equals(check))
    throw new Refusal(400, 'That is not the passphrase that this file was sealed with.');

  for (let number = 0; ; number++) {
    const length = (await need(4)).readUInt32BE();
    if (length > recordBytes) throw damaged();
    const decipher = createDecipheriv('aes-256-gcm', derived.key, nonceOf(number));
    const record = decipher.update(await need(length));
    decipher.setAuthTag(await need(tagBytes));
    try {
      decipher.final();
    } catch {
      throw damaged();
    }
    if (length === 0) break;
    yield record;
  }
  if ((await take(1)).length > 0) throw damaged();
}

export const fromNewerRelease = (which: string) =>
  new Refusal(409, `The file was exported by a newer Hallvi (${which}). Install that version or a later one first.`);

/** Gives the next `length` bytes, or fewer at the end. */
function byteReader(source: AsyncIterable<Buffer>): (length: number) => Promise<Buffer> {
  const chunks = source[Symbol.asyncIterator]();
  let held: Buffer = Buffer.alloc(0);
  return async (length) => {
    const parts = [held];
    for (let have = held.length; have < length; ) {
      const { done, value } = await chunks.next();
      if (done) break;
      parts.push(value);
      have += value.length;
    }
    const all = parts.length > 1 ? Buffer.concat(parts) : held;
    held = all.subarray(length);
    return all.subarray(0, length);
  };
}

function deriveKey(passphrase: string, salt: Buffer): Promise<{ key: Buffer; check: Buffer }> {
  return new Promise((resolve, reject) => {
    const cost = { N: 2 ** 17, r: 8, p: 1, maxmem: 256 * 2 ** 20 };
    scrypt(passphrase.normalize('NFKC'), salt, 32 + checkBytes, cost, (error, bytes) =>
      error ? reject(error) : resolve({ key: bytes.subarray(0, 32), check: bytes.subarray(32) }),
    );
  });
}

function bigEndian(value: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  bytes.writeUIntBE(value, 0, length);
  return bytes;
}

const nonceOf = (number: number) => Buffer.concat([Buffer.alloc(6), bigEndian(number, 6)]);

const checksumOf = (header: Buffer) => createHash('sha256').update(header).digest().subarray(0, checksumBytes);
