import { randomBytes } from 'node:crypto';
import {
  appendFileSync,
  cpSync,
  existsSync,
  globSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { finishImport } from '../../../../controller/features/export-import/pending-import.ts';
import { seal } from '../../../../controller/features/export-import/sealed-file.ts';
import { ownKey } from '../../../../controller/hosts/ssh/key-pairs.ts';
import { checkScreen, startBrowser } from '../../../support/browser.ts';
import { shared } from '../../../support/clean-up.ts';
import { ok, passphrase, runCli, startHallvi } from '../../../support/hallvi.ts';
import { describeWith } from '../../../support/needs.ts';
import { makeRepository } from '../../../support/repository.ts';
import { filesHolding, scratchFolder } from '../../../support/scratch.ts';
import { makeKey, startSshServer } from '../../../support/ssh-server.ts';

const sealedWith = 'a päss phrase + 100% & more';
const secret = 'the-database-password';
const earlierSecret = 'what-it-was-before';

function saved(content) {
  const file = join(scratchFolder(), 'file');
  writeFileSync(file, content);
  return file;
}
const importInto = (home, file, typed = sealedWith) =>
  runCli(
    ['import', file, '--state-dir', join(home, 'state'), '--passphrase-file', saved(`\ufeff${typed}\r\n`), '--json'],
    { home },
  );

describeWith(['sshd', 'browser'], 'moving to a new computer', () => {
  const old = shared(async () => {
    const [hallvi, server] = [await startHallvi(), await startSshServer()];
    const ownersKey = join(hallvi.home, 'id_mine');
    makeKey(ownersKey, { passphrase: 'opens my key' });
    const { identityFile, publicKey } = await ownKey(hallvi.stateDir);
    appendFileSync(join(server.folder, 'id.pub'), `${publicKey}\n${readFileSync(`${ownersKey}.pub`)}`);
    const repository = makeRepository({ README: 'Hello' });
    const rented = await hallvi.addApplication({
      name: 'Rented',
      host: { ...server.host, identityFile },
      repositoryUrl: repository.folder,
    });
    const mine = await hallvi.addApplication({
      name: 'Mine',
      host: { ...server.host, identityFile: ownersKey, keyPassphrase: 'opens my key' },
    });
    for (const value of [earlierSecret, secret]) await rented.putSecret('PASSWORD', value);
    await rented.putVariable('DOMAIN', 'rented.test');
    const history = await rented.ask('/run echo before the move');
    // Several records' worth of store, a branch that is watched, and a Hub that agents may use.
    const db = new Database(join(hallvi.stateDir, 'hallvi.db'));
    db.prepare(`INSERT INTO settings VALUES ('ballast', ?)`).run(randomBytes(2_000_000).toString('hex'));
    // Its head has been tried already, or Hallvi would deploy it at some point in these tests.
    db.prepare('INSERT INTO automaticAttempts (applicationId, commitId) VALUES (?, ?)').run(
      rented.id,
      repository.first,
    );
    db.prepare(`INSERT INTO deploymentSettings VALUES (?, 'automatic', 'main', 0, 86400, NULL, NULL)`).run(rented.id);
    db.prepare(`INSERT INTO settings VALUES ('hub', ?)`).run(JSON.stringify({ agentAccess: 'owner' }));
    db.close();

    const exportTo = (file, owners = passphrase) =>
      runCli([
        'export',
        file,
        '--state-dir',
        hallvi.stateDir,
        '--owner-passphrase-file',
        saved(owners),
        '--passphrase-file',
        saved(sealedWith),
      ]);
    const file = join(scratchFolder(), 'state.hallvi');
    expect(await exportTo(file)).toMatchObject({ code: 0, stderr: '' });
    return { hallvi, rented, mine, ownersKey, history, file, exportTo };
  });

  test('only the owner exports, never over a file, and not while work is unfinished', async () => {
    const { hallvi, mine, file, exportTo } = old;
    const folder = scratchFolder();
    const other = join(folder, 'other.hallvi');
    expect((await runCli(['export', other, '--state-dir', hallvi.stateDir])).stderr).toMatch(
      /Give --owner-passphrase-file/,
    );
    expect((await exportTo(other, 'a guess')).stderr).toMatch(/not the passphrase/);
    expect((await exportTo(file)).stderr).toMatch(/already exists/);
    await mine.change({ permissionMode: 'always-ask' });
    await mine.ask('/run true');
    expect((await exportTo(other)).stderr).toMatch(/Mine has unfinished work/);
    await mine.stop();

    expect([readdirSync(folder), readdirSync(join(hallvi.stateDir, 'moving'))]).toEqual([[], []]);
    expect([statSync(file).mode & 0o777, /Rented|SQLite|PRIVATE KEY/.test(readFileSync(file, 'latin1'))]).toEqual([
      0o600,
      false,
    ]);
  });

  test('a refused import leaves no state, and an owner’s folder is never taken', async () => {
    const manifest = {
      hallvi: '9.0.0',
      storeFormat: 999,
      storeBytes: 0,
      exportedAt: '',
      stateDir: '',
      home: '',
      secretsKey: '',
      sshKey: null,
    };
    const newer = await buffer(seal(Readable.from([Buffer.from(JSON.stringify(manifest))]), sealedWith));
    const home = scratchFolder();
    const refusal = async (...args) => (await importInto(home, ...args)).json.error.message;
    expect(await refusal(saved(readFileSync(old.file).subarray(0, 3_000_000)))).toMatch(/ends early/);
    expect(await refusal(saved(newer))).toMatch(/newer Hallvi \(version 9.0.0\)/);
    expect(globSync('**', { cwd: join(home, 'state') }).sort()).toEqual(['.', 'controller.lock', 'moving']);

    const { hallvi } = old;
    const { body } = await hallvi.owner('PUT', '/import', readFileSync(old.file));
    expect(body.error).toMatch(/this Hallvi has applications/);
    expect((await hallvi.owner('POST', '/import/finish')).status).toBe(409);
  });

  test('the page exports, and a first run imports once the owner has seen what the file holds', async () => {
    const browser = await startBrowser();
    const from = await browser.openAsOwner(old.hallvi, '/settings/moving');
    for (const label of ['Passphrase', 'Repeat it']) await from.getByLabel(label, { exact: true }).fill(sealedWith);
    const [download] = await Promise.all([
      from.waitForEvent('download'),
      from.getByRole('button', { name: 'Export', exact: true }).click(),
    ]);
    await checkScreen(from, 'settings-export');

    const fresh = await startHallvi();
    await ok(fresh.owner('PUT', '/passphrase', { passphrase: 'of the new computer' }));
    const page = await browser.open(fresh.url);
    async function signIn() {
      await page.getByLabel('Passphrase', { exact: true }).fill('of the new computer');
      await page.getByRole('button', { name: 'Sign in' }).click();
    }
    await signIn();
    await page.getByRole('link', { name: 'Import its state' }).click();
    await page.getByLabel('Exported file').setInputFiles(await download.path());
    async function check(typed) {
      await page.getByLabel('The file’s passphrase').fill(typed);
      await page.getByRole('button', { name: 'Check the file' }).click();
    }
    await check('not this one');
    await page.getByText('not the passphrase that this file').waitFor();
    await checkScreen(page, 'settings-import');
    await check(sealedWith);
    await page.getByText('Rented, Mine').waitFor();
    await checkScreen(page, 'settings-import-checked');
    expect((await ok(fresh.http('GET', '/api/applications'))).applications).toEqual([]);

    await page.getByRole('button', { name: 'Import and restart' }).click();
    await page.getByText('Hallvi has restarted').waitFor();
    await signIn();
    await page.getByRole('link', { name: 'Rented' }).waitFor();
    expect(globSync(join(fresh.stateDir, 'before-import-*/hallvi.db'))).toHaveLength(1);
    expect([from.problems, page.problems]).toEqual([[], []]);
  });

  test('with the old computer gone, the new one has its history and secrets, and reaches its servers', async () => {
    const home = scratchFolder();
    const ownersKey = readFileSync(old.ownersKey);
    await old.hallvi.process.kill('SIGTERM');
    expect((await importInto(old.hallvi.home, old.file)).json.error.message).toMatch(/already has an owner/);
    rmSync(old.hallvi.home, { recursive: true });

    expect((await importInto(home, old.file)).json).toMatchObject({
      applications: ['Rented', 'Mine'],
      notes: [
        expect.stringContaining('Automatic deployment of Rented is paused'),
        expect.stringContaining(`Copy it to ${join(home, 'id_mine')}`),
        expect.stringContaining('no access to the HAPI Hub'),
        expect.stringContaining('the owner’s passphrase of the old computer'),
      ],
    });
    writeFileSync(join(home, 'id_mine'), ownersKey, { mode: 0o600 });
    const hallvi = await startHallvi({ home });
    const run = async ({ id }, command) => (await hallvi.cli(['exec', id, `/run ${command}`, '--json'])).json;
    const reversed = [...`${secret} ${earlierSecret}`].reverse().join('');
    const echoed = await run(old.rented, `echo ${reversed} | rev`);
    expect([echoed.status, echoed.evidence[0].output]).toEqual([
      'completed',
      '[redacted PASSWORD] [redacted PASSWORD]\n',
    ]);
    const [{ id }] = (await ok(hallvi.owner('GET', `${old.rented.path}/earlier-secrets`))).earlier;
    expect((await ok(hallvi.owner('GET', `${old.rented.path}/earlier-secrets/${id}`))).value).toBe(earlierSecret);
    expect(await ok(hallvi.owner('GET', `${old.rented.path}/variables/DOMAIN`))).toEqual({ value: 'rented.test' });
    expect((await run(old.mine, 'true')).status).toBe('completed');
    const before = await ok(
      hallvi.http('GET', `/api${old.rented.path}/executions/${old.history.evidence[0].executionId}`),
    );
    expect([before.output, filesHolding(home, secret)]).toEqual(['before the move\n', []]);
    expect((await ok(hallvi.http('GET', `/api${old.rented.path}/inspection`))).deployment.paused).toBe(true);
  });
});

test('an import that a crash stops between any two renames is finished by the next start', () => {
  const start = scratchFolder();
  const files = {
    'hallvi.db': 'old',
    'hallvi.db-wal': 'old',
    'secrets.key.keyring': 'old',
    'moving/agreed/hallvi.db': 'new',
    'moving/agreed/secrets.key': 'new',
  };
  mkdirSync(join(start, 'moving/agreed/before'), { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(start, name), text);
  const renames = [
    ...['hallvi.db', 'hallvi.db-wal', 'secrets.key.keyring'].map((name) => [name, `moving/agreed/before/${name}`]),
    ['moving/agreed', 'moving/arriving'],
    ...['hallvi.db', 'secrets.key'].map((name) => [`moving/arriving/${name}`, name]),
  ];
  for (let done = 0; done <= renames.length; done++) {
    const folder = scratchFolder();
    cpSync(start, folder, { recursive: true });
    for (const [from, to] of renames.slice(0, done)) renameSync(join(folder, from), join(folder, to));
    finishImport(folder);
    const read = (pattern) =>
      globSync(pattern, { cwd: folder })
        .sort()
        .map((name) => readFileSync(join(folder, name), 'utf8'));
    expect([read('{hallvi,secrets}.*'), read('before-import-*/*'), existsSync(join(folder, 'moving'))]).toEqual([
      ['new', 'new'],
      ['old', 'old', 'old'],
      false,
    ]);
  }
});
