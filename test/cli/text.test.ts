import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { shared } from '../support/clean-up.ts';
import { cliFile, startHallvi, waitsFor } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { startProcess } from '../support/processes.ts';
import { clearedEnvironment, until } from '../support/scratch.ts';

const hallvi = shared(startHallvi);
const sent = async (app) =>
  (await hallvi.http('GET', `/api${app.chat}/messages`)).body.messages
    .filter(({ role }) => role === 'user')
    .map(({ body }) => body);

describe('input as people give it', () => {
  test('however the text was saved, and in whichever case the ids are, it is the same request', async () => {
    const [app, key] = [await hallvi.addApplication(), randomUUID()];
    const text = '/run echo café 🚀\necho two';
    const windows = `${text.replace('\n', '\r\n')}\r\n`;
    const utf16 = (saved) => Buffer.from(saved, 'utf16le');
    const args = ['--request-key', key.toUpperCase(), '--bg', '--json'];

    expect((await hallvi.cli(['exec', app.id.toUpperCase(), `${text}\n`, ...args])).json.requestKey).toBe(key);
    for (const stdin of [
      text,
      `\uFEFF${windows}`,
      utf16(`\uFEFF${windows}`),
      utf16(text),
      utf16(`\uFEFF${text}`).swap16(),
    ])
      expect((await hallvi.cli(['exec', app.id, '-', ...args], { stdin })).json).toMatchObject({ accepted: true });
    expect(await sent(app)).toEqual([text]);
  });

  test.for([
    ['Windows-1252', Buffer.from('café', 'latin1'), 'Save it as UTF-8'],
    ['UTF-32', Buffer.from([0xff, 0xfe, 0, 0, 0x68, 0, 0, 0]), 'Save it as UTF-8'],
    ['a huge file', 'x'.repeat(1_100_000), 'over 1 MB'],
  ])('%s is named, not sent garbled', async ([, stdin, advice]) => {
    const app = await hallvi.addApplication();
    const { json } = await hallvi.cli(['exec', app.id, '-', '--json'], { stdin });
    expect(json.error).toEqual({ code: 'usage', message: expect.stringContaining(advice) });
    expect(await sent(app)).toEqual([]);
  });

  test('a request may begin with a dash', async () => {
    const app = await hallvi.addApplication();
    await hallvi.cli(['exec', app.id, '- check the disk', '--bg']);
    await hallvi.cli(['exec', app.id, '--bg', '--', '--json?']);
    expect(await sent(app)).toEqual(['- check the disk', '--json?']);
  });
});

describe('output for a person', () => {
  test('progress goes to stderr and a compact result to stdout', async () => {
    const app = await hallvi.addApplication();
    const following = hallvi.startCli(['exec', app.name, `/run ${waitsFor('go')}; seq 100`]);
    await until(() => following.output.stderr.includes('Running: Run a command'));
    expect(following.output.stdout).toBe('');
    writeFileSync(join(hallvi.home, 'go'), '');
    const { stdout } = await following.ended;
    expect(stdout).toMatch(/succeeded, exit 0\n.*--execution \S+\n {2}\| 89\n.* {2}\| 100\n.*Status: completed\n$/s);
  });

  test('a wait names the owner’s page and the way to follow it', async () => {
    const app = await hallvi.addApplication({ permissionMode: 'always-ask' });
    const key = randomUUID();
    const { stdout } = await hallvi.cli(['exec', app.id, '/run true', '--request-key', key]);
    expect(stdout).toContain(`${hallvi.url}/applications/${app.id}?chat=`);
    expect(stdout).toContain(`hallvi wait ${app.request(key).handle}\n`);
    expect((await hallvi.cli(['inspect', app.id])).stdout).toMatch(/waiting for approval\n\nNeeds the owner/);
    expect((await hallvi.cli(['apps'])).stdout).toMatch(new RegExp(`^${app.id}  ${app.name} .*Always ask$`, 'm'));
  });

  test('a server’s control sequences never reach the terminal, and a pipe gets no colour', async () => {
    const app = await hallvi.addApplication();
    const request = await app.send(String.raw`/run printf '\033[2Jone\033]0;title\007 two\b\342\200\256\n'`);
    const [{ executionId }] = (await request.finished()).evidence;
    for (const args of [
      ['wait', request.handle],
      ['inspect', app.id, '--execution', executionId],
    ]) {
      const { stdout } = await hallvi.cli(args, { env: { TERM: 'xterm-256color', FORCE_COLOR: '1' } });
      expect(stdout).toContain('one two\n');
      expect(stdout).not.toMatch(/[^\P{C}\n]/u);
    }
  });
});

describeWith(['script'], 'on a terminal', () => {
  test('there is colour, unless NO_COLOR says otherwise', async () => {
    const request = await (await hallvi.addApplication()).send('/run false');
    const onTerminal = (env) =>
      startProcess('script', ['-qec', `"${process.execPath}" "${cliFile}" wait ${request.handle}`, '/dev/null'], {
        env: clearedEnvironment(hallvi.home, { TERM: 'xterm-256color', ...env }),
        stdin: null,
      }).ended;
    expect((await onTerminal()).stdout).toContain('Status: \x1b[31mfailed\x1b[0m');
    expect((await onTerminal({ NO_COLOR: '1' })).stdout).toContain('Status: failed');
  });
});
