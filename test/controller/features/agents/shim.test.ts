import { existsSync, mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { installShim, removeShim, shimStatus } from '../../../../controller/features/agents/shim.ts';
import { startProcess } from '../../../support/processes.ts';
import { scratchFolder } from '../../../support/scratch.ts';

/** An account with an app in a folder whose name a shell would trip over. */
function installation() {
  const home = join(scratchFolder(), 'Zoë’s home');
  const app = join(home, `My "Apps" it's $HOME \`id\``);
  mkdirSync(app, { recursive: true });
  const cli = { command: join(app, 'runtime'), args: [join(app, 'cli.cjs')], env: { AS_NODE: '1' } };
  symlinkSync(process.execPath, cli.command);
  const file = join(home, '.local/bin/hallvi');
  const account = { home, platform: 'linux', env: { PATH: '/usr/bin' } };
  const run = (args, stdin) => startProcess(file, args, { env: { PATH: '', HOME: home }, stdin }).ended;
  return { account, cli, file, run, write: (code) => writeFileSync(cli.args[0], code) };
}

test('it runs the CLI with no Node on PATH, passing on arguments, input and the exit code', async () => {
  const { account, cli, run, write } = installation();
  write(
    `console.log(JSON.stringify([process.argv.slice(2), process.env.AS_NODE, require('fs').readFileSync(0, 'utf8')])); process.exitCode = 2`,
  );
  installShim(account, cli);
  const { code, stdout } = await run(['two words', '', '*'], 'input');
  expect([code, JSON.parse(stdout)]).toEqual([2, [['two words', '', '*'], '1', 'input']]);
});

test('it survives an update of the app, and says what to do once the app is gone', async () => {
  const { account, cli, run, write } = installation();
  write('console.log("old")');
  installShim(account, cli);
  write('console.log("new")');
  expect([(await run([])).stdout, shimStatus(account, cli).state]).toEqual(['new\n', 'installed']);
  rmSync(cli.command);
  expect(await run([])).toMatchObject({
    code: 127,
    stderr: expect.stringContaining(`${cli.command} is gone. Open Hallvi`),
  });
});

test('the shim of another copy of Hallvi is outdated, and can be updated and removed', () => {
  const { account, cli, file } = installation();
  expect(shimStatus(account, cli).state).toBe('absent');
  installShim(account, { ...cli, command: '/Volumes/Hallvi/runtime' });
  expect(shimStatus(account, cli).state).toBe('outdated');
  installShim(account, cli);
  expect(shimStatus(account, cli).state).toBe('installed');
  removeShim(account, cli);
  expect(existsSync(file)).toBe(false);
});

test.each([
  ['script', (file) => writeFileSync(file, '#!/bin/sh\necho mine'), readFileSync],
  ['broken link', (file) => symlinkSync('gone', file), readlinkSync],
])('someone else’s %s is neither replaced nor removed', (_what, make, read) => {
  const { account, cli, file } = installation();
  mkdirSync(dirname(file), { recursive: true });
  make(file);
  const before = read(file);
  expect(shimStatus(account, cli).state).toBe('foreign');
  for (const change of [installShim, removeShim]) expect(() => change(account, cli)).toThrow('is left alone');
  expect(read(file)).toEqual(before);
});

test('it says whether its folder is on PATH, and what would run instead', () => {
  const { account, cli, file } = installation();
  const earlier = scratchFolder();
  writeFileSync(join(earlier, 'hallvi'), '');
  installShim(account, cli);
  const withPath = (PATH) => shimStatus({ ...account, env: { PATH } }, cli);
  expect(withPath(earlier)).toMatchObject({ onPath: false });
  expect(withPath(`${dirname(file)}/:${earlier}`)).toMatchObject({ onPath: true, shadowedBy: null });
  expect(withPath(`${earlier}:${dirname(file)}`)).toMatchObject({ onPath: true, shadowedBy: join(earlier, 'hallvi') });
});

test('it is not pointed at an app that macOS runs from a temporary place', () => {
  const { account, cli, file } = installation();
  const command = '/private/var/folders/x/T/AppTranslocation/1F2E/d/Hallvi.app/Contents/MacOS/Hallvi';
  expect(() => installShim(account, { ...cli, command })).toThrow('Move it to Applications');
  expect(existsSync(file)).toBe(false);
});
