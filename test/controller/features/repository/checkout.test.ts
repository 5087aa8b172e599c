import { existsSync, mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { shared } from '../../../support/clean-up.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { call, startModelServer } from '../../../support/model-server.ts';
import { describeWith, findProgram } from '../../../support/needs.ts';
import { makeRepository } from '../../../support/repository.ts';
import { scratchFolder, until } from '../../../support/scratch.ts';

const intent = 'Try something';
const shell = (command, more) => call('repository_bash', { intent, command, ...more });
const read = (path, more) => call('repository_read', { path, ...more });
const write = (path, content) => call('repository_write', { intent, path, content });
const edit = (path, oldText, newText) => call('repository_edit', { intent, path, oldText, newText });

async function start(env) {
  const [hallvi, model] = await Promise.all([
    startHallvi({ env: { OWNERS_KEY: 'from-the-environment', ...env } }),
    startModelServer(),
  ]);
  await hallvi.connectModel(model);
  mkdirSync(join(hallvi.home, '.ssh'));
  writeFileSync(join(hallvi.home, '.ssh/id'), 'stand-in for a key\n');

  async function withRepository(files, permissionMode = 'bypass') {
    const repository = makeRepository(files);
    const app = await hallvi.addApplication({ repositoryUrl: repository.folder, permissionMode, host: null });
    const send = (...replies) => {
      model.script(...replies, 'Done.');
      return app.send('Work on the repository.');
    };
    const calls = async (...replies) => (await (await send(...replies)).until('completed')).evidence;
    return { repository, app, send, calls, copy: join(hallvi.stateDir, 'copies', app.id, 'files') };
  }
  const approval = async (app) =>
    (await ok(hallvi.owner('GET', '/overview'))).applications.find(({ id }) => id === app.id).approvals[0];
  return { hallvi, model, withRepository, approval };
}

const rig = shared(() => start({ PATH: `.:${process.env.PATH}` }));

describe("Pi's file tools", () => {
  test.each(['always-ask', 'pi-decides', 'bypass'])('read, list and search without asking in %s', async (mode) => {
    const files = { 'src/web/server.js': 'const port = 3000;\nlisten(port);\n', 'node_modules/a/a.js': 'port = 1' };
    const { calls, repository } = await rig.withRepository(files, mode);
    const [file, list, search, nothing] = await calls(
      read('src/web/server.js'),
      call('repository_list', { depth: 3 }),
      call('repository_search', { pattern: String.raw`PORT = \d+`, ignoreCase: true }),
      call('repository_search', { pattern: '--absent' }),
    );
    expect(file.output).toBe(files['src/web/server.js']);
    expect(file.summary).toContain(repository.first.slice(0, 7));
    expect(list.output).toBe('node_modules/\nsrc/\nsrc/web/\nsrc/web/server.js');
    expect(search.output).toBe('src/web/server.js:1:const port = 3000;\n');
    expect(nothing).toMatchObject({ status: 'succeeded', output: '' });
  });

  test('a long file comes in pages that join up, and a file that is not text is named', async () => {
    const text = Array.from({ length: 150 }, (_, at) => `${at} ${'x'.repeat(100)}\n`).join('');
    const { calls, app } = await rig.withRepository({ long: text, 'logo.png': '\0\0', 'a/b': '' });
    const [first, ...refused] = await calls(read('long'), read('logo.png'), read('a'), read('absent'));
    const [rest] = await calls(read('long', { fromLine: Number(/fromLine (\d+)/.exec(first.summary)[1]) }));
    const pages = await Promise.all([first, rest].map(({ executionId }) => app.execution(executionId)));
    expect(pages.map(({ output }) => output).join('')).toBe(text);
    expect(refused.map(({ summary }) => summary).join('\n')).toMatch(/not UTF-8 text.*\n.*not a file.*\n.*not exist/);
  });

  test('no path and no link leads out of the copy', async () => {
    const outside = scratchFolder();
    writeFileSync(join(outside, 'private'), 'not for Pi');
    const { calls } = await rig.withRepository({
      'README.md': 'for Pi',
      inner: { link: 'README.md' },
      folder: { link: outside },
      file: { link: join(outside, 'private') },
      dangling: { link: join(outside, 'new') },
      up: { link: '..' },
    });
    const [inner, everywhere, ...attempts] = await calls(
      read('inner'),
      call('repository_search', { pattern: 'for Pi' }),
      ...['../note.json', join(outside, 'private'), 'file', 'folder/private', 'up/note.json'].map((path) => read(path)),
      ...['dangling', 'file', 'folder/new', 'folder/deep/new', '../files-beside'].map((path) => write(path, 'x')),
      edit('file', 'not', ''),
      call('repository_list', { path: 'folder' }),
      call('repository_search', { pattern: 'Pi', path: 'folder' }),
    );
    expect(inner.output).toBe('for Pi');
    expect(everywhere.output).toBe('README.md:1:for Pi\n');
    expect(attempts).toHaveLength(13);
    for (const { summary } of attempts) expect(summary).toContain('outside the repository checkout');
    expect(readFileSync(join(outside, 'private'), 'utf8')).toBe('not for Pi');
    expect(existsSync(join(outside, 'new'))).toBe(false);
  });

  test('an edit is literal, keeps CRLF, and must match exactly once', async () => {
    const { calls, copy, repository } = await rig.withRepository({ 'app.ini': 'a=1\r\nb=2\r\nb=2\r\n' });
    const [twice, never, once] = await calls(
      edit('app.ini', 'b=2', 'x'),
      edit('app.ini', 'c=3', 'x'),
      edit('app.ini', 'a=1\nb=2', 'a=$&\nz=9'),
    );
    expect(twice.summary).toContain('2 times');
    expect(never.summary).toContain('does not hold');
    expect(once).toMatchObject({ status: 'succeeded', target: 'Repository workspace' });
    expect(readFileSync(join(copy, 'app.ini'), 'utf8')).toBe('a=$&\r\nz=9\r\nb=2\r\n');
    expect(repository.git('status', '--short')).toBe('');
  });

  test('the copy follows the branch until it has changes, and is still read when the repository is away', async () => {
    const { calls, repository } = await rig.withRepository({ version: '1' });
    const version = async (...before) => (await calls(...before, read('version'))).at(-1);
    await version();
    repository.commit({ version: '2' });
    expect((await version(write('notes', 'mine'))).output).toBe('2');
    repository.commit({ version: '3' });
    expect(await version()).toMatchObject({ output: '2', summary: expect.stringContaining('It has changes') });
    expect((await version(call('repository_reset', { intent }))).output).toBe('3');
    renameSync(repository.folder, `${repository.folder}-moved`);
    expect(await version()).toMatchObject({ output: '3', summary: expect.stringContaining('out of date') });
  });

  test('removing the application removes its copies', async () => {
    const { calls, app, copy } = await rig.withRepository();
    await calls(read('README.md'));
    const folders = [copy, join(rig.hallvi.stateDir, 'repositories', app.id)];
    expect(folders.filter(existsSync)).toEqual(folders);
    await ok(rig.hallvi.owner('DELETE', app.path));
    await until(() => !folders.some(existsSync));
  });
});

describeWith(['sandbox'], "Pi's shell and changes", () => {
  const changes = (more) =>
    [
      shell('echo shell >made'),
      write('new/file', 'written'),
      edit('README.md', 'first', 'edited'),
      call('repository_reset', { intent }),
    ].map(({ calls: [{ name, input }] }) => call(name, { ...input, ...more }));

  test.each([
    ['always-ask', {}],
    ['pi-decides', { ask: 'It changes files.' }],
  ])('each waits in %s with %o, and a declined one changes nothing', async (mode, more) => {
    const { send, app, copy } = await rig.withRepository(undefined, mode);
    const request = await send(...changes(more));
    const shown = [];
    for (const _ of changes()) {
      await request.until('waiting-for-approval');
      shown.push((await rig.approval(app)).command);
      await request.decline();
    }
    const { evidence } = await request.until('completed');
    expect(shown.slice(0, 3)).toEqual([
      'echo shell >made',
      'Write new/file\nwritten',
      'Edit README.md\n- first\n+ edited',
    ]);
    expect(evidence).toMatchObject(Array(4).fill({ status: 'declined', target: 'Repository workspace' }));
    expect(['made', 'new'].filter((path) => existsSync(join(copy, path)))).toEqual([]);
    expect(readFileSync(join(copy, 'README.md'), 'utf8')).toBe('first\n');
  });

  test.each([
    ['pi-decides', {}],
    ['bypass', { ask: 'It changes files.' }],
  ])('each runs in %s with %o, and exit codes are recorded', async (mode, more) => {
    const { calls } = await rig.withRepository(undefined, mode);
    const evidence = await calls(...changes(more).toSpliced(3, 0, shell('cat made new/file README.md; exit 7')));
    expect(evidence).toMatchObject([
      { status: 'succeeded', exitCode: 0 },
      { status: 'succeeded' },
      { status: 'succeeded' },
      { status: 'failed', exitCode: 7, output: 'shell\nwrittenedited\n', target: 'Repository workspace' },
      { status: 'succeeded' },
    ]);
  });

  test("the shell has none of Hallvi's environment, state, SSH keys or network", async () => {
    const { home, stateDir, url } = rig.hallvi;
    // With . in the owner's PATH, these would run in the sandbox's place.
    const impostor = { executable: '#!/bin/sh\n' };
    const { calls, repository } = await rig.withRepository({ bwrap: impostor, env: impostor });
    const connect = `: </dev/tcp/127.0.0.1/${new URL(url).port}`;
    const [environment, online, ...attempts] = await calls(
      shell('env'),
      shell(connect, { network: true }),
      shell(connect),
      shell(`cat ${home}/.ssh/id`),
      shell(`head -c 6 ${stateDir}/hallvi.db`),
      shell(`umount ${stateDir}; umount ${home}; cat ${home}/passphrase`),
      shell(`echo x >${repository.folder}/.git/config`),
    );
    expect(environment.output).toContain('PATH=');
    expect(environment.output).not.toContain('OWNERS_KEY');
    expect(online.exitCode).toBe(0);
    expect(attempts.map(({ exitCode }) => exitCode)).toEqual([1, 1, 1, 1, 1]);
  });

  test('a shell with the network waits in Hallvi decides', async () => {
    const { send, app } = await rig.withRepository(undefined, 'pi-decides');
    const request = await send(shell('true', { network: true }));
    await request.until('waiting-for-approval');
    expect((await rig.approval(app)).risks).toMatchObject([{ kind: 'unconfined' }]);
    await request.approve();
    await request.until('completed');
  });

  test("git settings and hooks that the shell plants are never Hallvi's", async () => {
    const mark = join(scratchFolder(), 'ran');
    const { calls, repository } = await rig.withRepository();
    const [planted] = await calls(
      shell(`git init -q . && git config core.fsmonitor 'touch ${mark}' && git config filter.x.smudge 'touch ${mark}' &&
        echo '* filter=x' >.gitattributes && mkdir -p .git/hooks && cp .git/config ~/.gitconfig &&
        for hook in post-checkout post-index-change reference-transaction; do
          printf '#!/bin/sh\\ntouch ${mark}' >.git/hooks/$hook; chmod +x .git/hooks/$hook
        done`),
    );
    repository.commit({ 'README.md': 'second', '.gitattributes': '* filter=x' });
    const evidence = await calls(
      call('repository_search', { pattern: 'first' }),
      call('repository_reset', { intent }),
      read('README.md'),
    );
    expect([planted.exitCode, evidence.at(-1).output, existsSync(mark)]).toEqual([0, 'second', false]);
  });

  test('the time limit ends the shell, and a FIFO that it left holds up no file tool', async () => {
    const { calls } = await rig.withRepository();
    const evidence = await calls(
      shell('sleep 600', { timeoutSeconds: 1 }),
      shell('mkfifo pipe'),
      read('pipe'),
      write('pipe', 'x'),
      call('repository_search', { pattern: 'first' }),
    );
    expect(evidence[0].summary).toContain('timed out');
    expect(evidence.map(({ status }) => status)).toEqual(['failed', 'succeeded', 'failed', 'failed', 'succeeded']);
  });
});

test('without a working sandbox the approval says so, even in Hallvi decides', async () => {
  const programs = scratchFolder();
  for (const name of ['bwrap', 'sandbox-exec']) symlinkSync(findProgram('false'), join(programs, name));
  const { withRepository, approval } = await start({ PATH: `${programs}:${process.env.PATH}` });
  const { send, app } = await withRepository(undefined, 'pi-decides');
  const request = await send(shell('cat README.md; echo "[$OWNERS_KEY]"'));
  await request.until('waiting-for-approval');
  expect((await approval(app)).risks).toEqual([{ kind: 'unconfined', text: expect.stringContaining('no sandbox') }]);
  await request.approve();
  expect((await request.until('completed')).evidence[0].output).toBe('first\n[]\n');
});
