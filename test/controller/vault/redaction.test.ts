import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createRedactor } from '../../../controller/vault/redactor.ts';
import { shared } from '../../support/clean-up.ts';
import { jobFolders, startHallvi, waitsFor } from '../../support/hallvi.ts';
import { bash, call, startModelServer } from '../../support/model-server.ts';
import { describeWith } from '../../support/needs.ts';
import { filesHolding, until } from '../../support/scratch.ts';
import { startSshServer } from '../../support/ssh-server.ts';

const secret = 'p@ss wörd/$9"x+Zq7&long-enough';

function holding(value) {
  const redactor = createRedactor();
  redactor.hold('KEY', value);
  return redactor.redact;
}

describe('a held value', () => {
  const base64 = (text) => Buffer.from(text).toString('base64');

  test.each([
    secret,
    base64(secret),
    encodeURIComponent(secret),
    new URLSearchParams({ v: secret }).toString().slice(2),
    JSON.stringify(secret).slice(1, -1),
    JSON.stringify(JSON.stringify(secret).slice(1, -1)).slice(1, -1),
    'p@ss wörd/$$9"x+Zq7&long-enough',
    String.raw`p@ss wörd/$$9\"x+Zq7\u0026long-enough`,
    String.raw`p@ss wörd/\$9\"x+Zq7&long-enough`,
    String.raw`p@ss w\u00f6rd\/$9\"x+Zq7&long-enough`,
    String.raw`p@ss\ w\303\266rd/\$9\"x+Zq7\&long-enough`,
    String.raw`p@ss w\xc3\xb6rd/$9"x+Zq7&long-enough`,
    'p%40ss%20w%C3%B6rd/%249%22x%2BZq7%26long-enough',
    'p%40ss%20w%C3%B6rd%2F$9%22x+Zq7&long-enough',
    'p@ss wörd/$9&quot;x+Zq7&amp;long-enough',
    'p@ss wörd&#x2F;$9&#34;x&#043;Zq7&amp;long-enough',
    'p@ss wörd/$9""x+Zq7&long-enough',
  ])('is hidden as %s', (spelling) =>
    expect(holding(secret)(`before ${spelling} after`)).toBe('before [redacted KEY] after'),
  );

  test.each(['', 'a', 'ab', 'x'.repeat(50)])('is hidden inside wrapped base64 that starts with %j', (prefix) => {
    const wrapped = base64(`${prefix}${secret}\n`).replace(/.{76}/g, '$&\n');
    const [before, after] = holding(secret)(wrapped).split('[redacted KEY]');
    expect(before.length).toBeLessThanOrEqual(base64(prefix).length + 1);
    expect(after.length).toBeLessThanOrEqual(4);
  });

  test('of several lines is hidden with other line endings, and line by line', () => {
    const redact = holding('first line of the value\nsecond line of the value');
    expect(redact('first line of the value\r\nsecond line of the value')).toBe('[redacted KEY]');
    expect(redact('web | first line of the value\nweb | second line of the value')).toBe(
      'web | [redacted KEY]\nweb | [redacted KEY]',
    );
  });

  test.each([
    ['\x1b[01;31m\x1b[K', '\x1b[m\x1b[K'],
    ['\x1b[38:5:9m', '\x1b(B\x1b[m'],
  ])('is hidden when part of it is coloured with %j, also if the output pauses in the colour', (on, off) => {
    const text = `${on}KEY${off}=${secret.slice(0, 6)}${on}${secret.slice(6, 9)}${off}${secret.slice(9)} ${on}end`;
    expect(holding(secret)(text)).toBe(`${on}KEY${off}=[redacted KEY] ${on}end`);
    for (let end = 0; end < text.length; end++)
      expect(holding(secret)(text.slice(0, end), { unfinished: true })).not.toContain(secret.slice(0, 4));
  });

  test.each([
    String.raw`p@ss w\u00f6rd/$$9\"x \u0026`,
    'p@ss w%C3%B6rd/%249%22x %26',
    'p@ss wörd&#x2F;$9&quot;x &amp;',
  ])('is held back when the output pauses inside one of the escapes of %s', (text) => {
    for (let end = 4; end <= text.length; end++)
      expect(holding('p@ss wörd/$9"x & more')(`1 ${text.slice(0, end)}`, { unfinished: true })).toBe('1 ');
  });

  test('that is very long is hidden wherever the output was cut, and takes nothing else with it', () => {
    const long = fc.sample(fc.string({ minLength: 62_000, maxLength: 62_000 }), { seed: 2, numRuns: 1 })[0].trim();
    const redact = holding(long);
    const log = `${'a line of the build\n'.repeat(5_000)}error: the real cause\n`;
    expect(redact(log, { cut: true })).toBe(log.slice(8_192));
    for (const spelled of [long, JSON.stringify(long).slice(1, -1), encodeURIComponent(long)]) {
      expect(redact(`1 ${spelled} 2`)).toBe('1 [redacted KEY] 2');
      for (const at of [1, 30_000, spelled.length - 9_000])
        expect(redact(`${spelled.slice(at)}\n${log}`, { cut: true }).replace('[redacted KEY]', '')).toBe(`\n${log}`);
      expect(redact(`1 ${spelled.slice(0, 40_000)}`, { unfinished: true })).toBe('1 [redacted KEY]');
    }
  });

  test('never shows more than three characters, wherever the output pauses or was cut', () => {
    const value = fc.stringMatching(/^[a-z]{3}[a-z ]{2,40}[a-z]{3}$/);
    fc.assert(
      fc.property(value, fc.nat(), fc.stringMatching(/^[0-9 \n]{0,40}$/), (held, point, around) => {
        const at = point % held.length;
        const redact = (text, edges) =>
          holding(held)(text, edges)
            .replaceAll('[redacted KEY]', '')
            .replace(/[^a-z]/g, '');
        expect(redact(around + held + around + held.slice(0, at), { unfinished: true }).length).toBeLessThanOrEqual(3);
        expect(redact(held.slice(at) + around.repeat(500), { cut: true })).toBe('');
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

test('a setting that came in with the secrets is not hidden, though the same word as a password is', () => {
  const { hold, redact } = createRedactor();
  hold('NODE_ENV', 'production');
  hold('POSTGRES_USER', 'deploy');
  hold('POSTGRES_PASSWORD', 'swordfish');
  expect(redact('deploy to production with swordfish')).toBe('deploy to production with [redacted POSTGRES_PASSWORD]');
});

test('a secret that is an ordinary word changes nothing that Hallvi acts on', async () => {
  const hallvi = await startHallvi();
  const model = await startModelServer(bash('true'), 'Done.');
  await hallvi.connectModel(model);
  const other = await hallvi.addApplication();
  for (const word of ['server', 'restore', 'guestbook', 'command']) await other.putSecret(`${word}_password`, word);

  const repositoryUrl = 'https://example.test/me/guestbook';
  const app = await hallvi.addApplication({ repositoryUrl, permissionMode: 'always-ask' });
  expect((await app.inspect()).application.repositoryUrl).toBe(repositoryUrl);
  await app.ask('/restore');
  expect(model.requests).toEqual([]);

  const request = await app.send('Look');
  await request.until('waiting-for-approval');
  await hallvi.restart();
  await app.continue();
  await request.approve();
  const [{ tool, input }] = (await request.until('completed')).evidence;
  expect([tool, JSON.parse(input).command]).toEqual(['server_bash', 'true']);
});

describe('credential-shaped text', () => {
  const { redact } = createRedactor();
  const noise = 'A1b2C3d4E5f6G7h8I9j0K1l2M3n4';

  test.each([
    [`ghp_${noise}`, '[redacted]'],
    [`key sk-ant-api03-${noise}.`, 'key [redacted].'],
    ['postgres://shop:hunter2@db:5432/shop', 'postgres://shop:[redacted]@db:5432/shop'],
    ['redis://:p@ss@cache/0', 'redis://:[redacted]@cache/0'],
    ['Authorization: 9f8e7d6c5b4a39281706', 'Authorization: [redacted]'],
    ['authorization: ApiKey id7:9f8e7d6c5b4a3928 sent', 'authorization: ApiKey [redacted] sent'],
    ['-H "Authorization: Basic dXNlcjpwdw=="', '-H "Authorization: Basic [redacted]"'],
    ['POSTGRES_PASSWORD=hunter2 PORT=80', 'POSTGRES_PASSWORD=[redacted] PORT=80'],
    ['{"root_password": "two words"}', '{"root_password": "[redacted]"}'],
    ["SECRET_KEY_BASE='abcd efgh'", "SECRET_KEY_BASE='[redacted]'"],
    ['  api_key: Zx81-kk29', '  api_key: [redacted]'],
    [`a\n-----BEGIN OPENSSH PRIVATE KEY-----\n${noise}\n-----END OPENSSH PRIVATE KEY-----\nb`, 'a\n[redacted]\nb'],
    [`-----BEGIN PRIVATE KEY-----\n${noise}`, '[redacted]'],
    ['-----BEGIN PRIVATE KEY-----\n3 files checked', '[redacted]\n3 files checked'],
    ['aws_secret_access_key = wJalrXUtnFEMI/K7MDENG', 'aws_secret_access_key = [redacted]'],
    ['DB_PASS=hunter2\r\nAPP_KEY=base64:c2VjcmV0\r\n', 'DB_PASS=[redacted]\r\nAPP_KEY=[redacted]\r\n'],
    ["DB_PASSWORD='$2a$12$abcdefgh'", "DB_PASSWORD='[redacted]'"],
    ['.env:DB_PASSWORD=ab&Sup3r;more', '.env:DB_PASSWORD=[redacted]'],
    ['    POSTGRES_PASSWORD: correcthorsebattery', '    POSTGRES_PASSWORD: [redacted]'],
  ])('%j is hidden', (text, expected) => {
    expect(redact(text)).toBe(expected);
    expect(redact(expected)).toBe(expected);
  });

  test.each([
    'PGPASSWORD="$DB_PASSWORD" psql',
    'error: invalid token: expired',
    'PWD=/home/deploy\nOLDPWD=/srv/shop\nSSH_PUBLIC_KEY=AAAAC3Nza',
    '{"url":"http://localhost:3000","status":"ok","admin":"a@example.test"}',
    'const token = readToken(request);',
    'commit 3f786850e387550fdab836ed7e6dc881de23001b',
    'X-Hallvi-Verification: 7d444840-9dc0-11d1-b245-5ffdce74fad2',
    'http://127.0.0.1:8080/users/@me',
    'ssh://git@example.test:22/shop.git',
    'task-runner-with-a-very-long-name-2',
  ])('%j is not, and stays', (text) => expect(redact(text)).toBe(text));
});

test('no secret reaches the store, an agent or the model, though a command prints it in pieces', async () => {
  const token = 'ghp_A1b2C3d4E5f6G7h8I9j0K1l2M3n4';
  const pieces = `printf 'half: %s' "$(printf %s "$KEY" | head -c 9)"; (${waitsFor('go')}) >/dev/null; printf '%s\\n' "$KEY" | tail -c +10`;
  const hallvi = await startHallvi();
  const model = await startModelServer(
    bash(`${pieces}; printf %s "$KEY" | base64; echo ${token}`, { secrets: ['KEY'] }),
    call('save_record', { title: `It is ${secret}`, body: token }),
    `The token is ${token}.`,
  );
  await hallvi.connectModel(model);
  const app = await hallvi.addApplication();
  await app.putSecret('KEY', secret);

  const request = await app.send(`Is ${secret} still right?`);
  expect((await request.printed('half: ')).evidence[0].output).toBe('half: ');
  writeFileSync(join(hallvi.home, 'go'), '');
  const outcome = await request.until('completed');
  expect(outcome).toMatchObject({
    answer: 'The token is [redacted].',
    evidence: [{ output: 'half: [redacted KEY]\n[redacted KEY]\n[redacted]\n' }, {}],
  });

  const seen = JSON.stringify([outcome, await app.inspect(), model.requests, hallvi.process.output]);
  for (const part of ['p@ss', 'long-enough', token]) {
    expect(seen).not.toContain(part);
    expect(filesHolding(hallvi.stateDir, part)).toEqual([]);
  }
});

test('one application’s very long secret leaves another’s long output, and its error', async () => {
  const hallvi = await startHallvi();
  const [keeper, app] = [await hallvi.addApplication(), await hallvi.addApplication()];
  await keeper.putSecret('BUNDLE', '{"é": 1}, '.repeat(6_200));
  const { evidence } = await app.ask('/run seq 100000; echo error: the real cause; exit 1');
  const { output } = await app.execution(evidence[0].executionId);
  expect([output.length, output.slice(-29)]).toEqual([100_000, '100000\nerror: the real cause\n']);
});

test('a command that is stopped half way through a secret leaves none of it', async () => {
  const hallvi = await startHallvi();
  const app = await hallvi.addApplication();
  await app.putSecret('KEY', secret);
  const request = await app.send(`/run v='${secret}'; printf 'half: %s' "\${v:0:9}"; exec sleep 600`);
  await request.printed('half: ');
  await app.stop();
  expect((await request.until('cancelled')).evidence[0].output).toBe('half: [redacted KEY]');
});

describe('a command whose output breaks off inside a secret leaves none of it, though it has an exit code', () => {
  const half = `v='${secret}'; printf 'half: %s' "\${v:0:9}"`;
  const untilStored = 'until grep -qs half: ~/.hallvi/jobs/*/out.*; do sleep 0.02; done';
  const lost = 'The end of its output may be missing';

  async function run(command, { host, first = 'true' } = {}) {
    const hallvi = await startHallvi();
    const app = await hallvi.addApplication(host && { host });
    await app.putSecret('KEY', secret);
    await app.ask(`/run ${first}`);
    await until(() => jobFolders(hallvi.home).length === 0);
    const [{ executionId }] = (await app.ask(`/run ${command}`)).evidence;
    const execution = await app.execution(executionId);
    expect(execution.output).toMatch(/half: \[redacted KEY]$/);
    expect(filesHolding(hallvi.stateDir, 'p@ss')).toEqual([]);
    return execution;
  }

  test('when a signal kills it', async () => {
    expect(await run(`${half}; kill -9 $$`)).toMatchObject({ exitCode: 137 });
  });

  test('when something that it left running prints the secret', async () => {
    const execution = await run(`(${half}; exec sleep 600) & ${untilStored}`);
    expect(execution).toMatchObject({ exitCode: 0, summary: 'The command exited with code 0.' });
  });

  test('when the job is killed between the command’s exit and the copying of its last words', async () => {
    const copier = `for pid in $(pgrep -g 0 -x dd); do kill -STOP $pid; done`;
    const killer = `(until [ -s "$job/exit" ]; do sleep 0.01; done; kill -9 0) >/dev/null 2>&1 &`;
    const execution = await run(
      `job=$(echo ~/.hallvi/jobs/*); ${half}; ${untilStored}; ${copier}; ${killer} echo "\${v:9}"`,
    );
    expect(execution).toMatchObject({ exitCode: 0, summary: expect.stringContaining(lost) });
  });

  describeWith(['sshd', 'root'], 'on a server', () => {
    test('when the disk is full for a moment', async () => {
      const server = await startSshServer({ account: { diskFull: true } });
      // The first half ends a page of the disk, so the second needs a new one.
      const padding = `printf "%$(($(getconf PAGESIZE) - 6 - $(v='${secret}'; printf %s "\${v:0:9}" | wc -c)))s"`;
      const rest = `cat /dev/zero >filler 2>&-; echo "\${v:9}"; while pgrep -s 0 -x cat >/dev/null; do sleep 0.02; done`;
      const execution = await run(`${padding}; ${half}; ${untilStored}; ${rest}; rm filler`, {
        host: server.host,
        first: 'rm filler',
      });
      expect(execution).toMatchObject({ exitCode: 0, summary: expect.stringContaining(lost) });
    });
  });
});

describe('with a secret stored', () => {
  const address = 'postgres://postgres:Qv15xTm9LpR4wZs7Yb3kN8cD@db/shop';
  const most = `v='${secret}'; printf 'most: %s' "\${v:0:18}"`;
  const json = '{"status":"ok","version":"1.2.3"}';
  const world = shared(async () => {
    const app = await (await startHallvi()).addApplication();
    await app.putSecret('KEY', secret);
    await app.putSecret('DATABASE_URL', address);
    return { outputOf: async (command) => (await app.ask(`/run ${command}`)).evidence[0].output };
  });

  test.each([
    ['is killed, which its shell then reports', `(${most}; kill -9 $BASHPID); echo after`],
    ['is killed in a pipe', `(${most}; kill -9 $BASHPID) | cat`],
    ['goes on in the background', `{ (${most}; echo >&3; exec sleep 5 3>&-) 3>&1 >&4 & } 4>&2 | read -r; echo started`],
  ])('most of it is hidden if the program that prints it %s', async (_how, command) => {
    const output = await world.outputOf(command);
    expect(output).toContain('most: [redacted KEY]');
    expect(output).not.toContain('p@ss');
  });

  test.each([
    [`sleep 5 & printf '${json}'`, json],
    [`printf '${json}'; exit 255`, json],
    [`trap 'kill 0' EXIT; printf '${json}'`, json],
    ['echo no host postgres; exit 255', 'no host postgres\n'],
    ['sleep 5 & echo using postgres://postgres@db', 'using postgres://postgres@db\n'],
  ])('the output of %s is whole', async (command, output) => {
    expect(await world.outputOf(command)).toBe(output);
  });
});
