import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { freePort } from '../../controller/features/sample/install.ts';
import { passphrase, runCli, startCli, startHallvi, waitsFor } from '../support/hallvi.ts';
import { listen, scratchFolder, until } from '../support/scratch.ts';

const serve = (stateDir, port = 0) => runCli(['serve', '--port', String(port), '--state-dir', stateDir]);
const refusedWith = (cause) => ({ code: 1, stdout: '', stderr: expect.stringMatching(cause) });

describe('a controller', () => {
  test('keeps its state private', async () => {
    const { stateDir } = await startHallvi({ untouched: true });
    const mode = (name) => statSync(join(stateDir, name)).mode & 0o777;
    expect(['.', 'hallvi.db', 'hallvi.db-wal', 'secrets.key'].map(mode)).toEqual([0o700, 0o600, 0o600, 0o600]);
  });

  test('is the only one on its folder, and a refused one disturbs nothing', async () => {
    const hallvi = await startHallvi({ untouched: true });
    const request = await (await hallvi.addApplication()).send(`/run ${waitsFor('go')}`);
    expect(await serve(hallvi.stateDir)).toMatchObject(refusedWith(/already running/));
    writeFileSync(join(hallvi.home, 'go'), '');
    await request.until('completed');
  });

  test('with a passphrase file, lets the owner in from its very first answer', async () => {
    const [home, port] = [scratchFolder(), await freePort()];
    writeFileSync(join(home, 'words'), passphrase);
    startCli(['serve', '--port', String(port), '--state-dir', 'state', '--passphrase-file', 'words'], { home });
    const request = { method: 'POST', body: JSON.stringify({ passphrase }) };
    const first = await until(() => fetch(`http://127.0.0.1:${port}/api/owner/sessions`, request).catch(() => null));
    expect(first.status).toBe(200);
  });

  test('names a passphrase file that cannot be read or is too short, and makes nobody the owner', async () => {
    const home = scratchFolder();
    const start = () =>
      runCli(['serve', '--port', '0', '--state-dir', 'state', '--passphrase-file', 'words'], { home });
    expect(await start()).toMatchObject(refusedWith(/passphrase file words cannot be read/));
    writeFileSync(join(home, 'words'), 'short');
    expect(await start()).toMatchObject(refusedWith(/at least 8 characters/));
  });

  test('names a port that is in use', async () => {
    const port = await listen(createServer());
    expect(await serve(scratchFolder(), port)).toMatchObject(refusedWith(`Port ${port} is already in use`));
    expect(await serve(scratchFolder(), 'eighty')).toMatchObject(refusedWith(/port must be a number/));
  });

  test('refuses a database from a newer release, or a damaged one, and leaves it as it is', async () => {
    const stateDir = scratchFolder();
    const file = join(stateDir, 'hallvi.db');
    new Database(file).exec('CREATE TABLE future (x); PRAGMA user_version = 9999').close();
    const before = readFileSync(file);
    expect(await serve(stateDir)).toMatchObject(refusedWith(/hallvi\.db was written by a newer Hallvi \(format 9999/));
    expect(readFileSync(file)).toEqual(before);

    writeFileSync(file, 'not a database at all '.repeat(100));
    expect(await serve(stateDir)).toMatchObject(refusedWith(/cannot open .*hallvi\.db: file is not a database/));
  });

  test('never starts afresh beside a secrets key, whatever became of its database', async () => {
    const hallvi = await startHallvi({ untouched: true });
    const app = await hallvi.addApplication();
    await app.putSecret('DB_PASSWORD', 'twelve-chars');
    await hallvi.process.kill('SIGTERM');
    const [file, key] = ['hallvi.db', 'secrets.key'].map((name) => join(hallvi.stateDir, name));
    const [whole, keyBefore] = [readFileSync(file), readFileSync(key)];
    const blank = new Database(':memory:').exec('VACUUM').serialize();

    for (const [bytes, cause] of [
      [Buffer.alloc(0), 'is empty, but the secrets key'],
      [blank, 'is empty, but the secrets key'],
      [Buffer.alloc(whole.length), 'The file is damaged'],
      [whole.subarray(0, whole.length / 2), 'The file is damaged'],
      [Buffer.from(whole).fill(0, 8_192, 16_384), 'The file is damaged'],
    ]) {
      writeFileSync(file, bytes);
      expect(await serve(hallvi.stateDir)).toMatchObject(
        refusedWith(new RegExp(`hallvi\\.db.*${cause}.*from a backup`)),
      );
      expect(readFileSync(file).equals(bytes)).toBe(true);
    }
    rmSync(file);
    writeFileSync(`${file}.format-9`, '');
    expect(await serve(hallvi.stateDir)).toMatchObject(refusedWith(/hallvi\.db is missing.*hallvi\.db\.format-9 has/));
    expect([existsSync(file), readFileSync(key)]).toEqual([false, keyBefore]);

    writeFileSync(file, whole);
    await hallvi.start();
    expect((await app.ask('/run echo twelve-chars')).evidence[0].output).toBe('[redacted DB_PASSWORD]\n');
  });

  test('never replaces a lost secrets key', async () => {
    const hallvi = await startHallvi({ untouched: true });
    const app = await hallvi.addApplication();
    await app.putSecret('DB_PASSWORD', 'twelve-chars');
    await hallvi.process.kill('SIGTERM');
    const key = join(hallvi.stateDir, 'secrets.key');

    renameSync(key, `${key}.away`);
    expect(await serve(hallvi.stateDir)).toMatchObject(refusedWith(/secrets\.key is missing/));
    expect(existsSync(key)).toBe(false);
    writeFileSync(key, Buffer.alloc(32).toString('base64'));
    expect(await serve(hallvi.stateDir)).toMatchObject(refusedWith(/not the one that sealed/));

    renameSync(`${key}.away`, key);
    await hallvi.start();
    expect((await app.ask('/run echo twelve-chars')).evidence[0].output).toBe('[redacted DB_PASSWORD]\n');
  });

  test('runs from the machine’s own Node, whatever its version, and dies with the process that was started', async () => {
    const folders = process.env.PATH.split(delimiter).filter((folder) => !folder.includes('node_modules'));
    const hallvi = await startHallvi({
      untouched: true,
      node: folders.map((folder) => join(folder, 'node')).find(existsSync),
    });
    const app = await hallvi.addApplication();
    const request = await app.send(`/run ${waitsFor('go')}`);
    await request.printed('started');
    await hallvi.restart('SIGKILL');
    expect((await request.read()).status).toBe('interrupted');
    await hallvi.process.kill('SIGTERM');
    expect(await hallvi.process.ended).toMatchObject({ code: 0, stderr: '' });
  });
});
