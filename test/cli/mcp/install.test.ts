import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { shared } from '../../support/clean-up.ts';
import { runCli, startHallvi } from '../../support/hallvi.ts';
import { machineNode, startEntry } from '../../support/mcp.ts';
import { freePort, scratchFolder } from '../../support/scratch.ts';

const hallvi = shared(startHallvi);

/** `hallvi mcp ...` in an account of its own, told only where the state folder is. */
function account() {
  const home = scratchFolder();
  const env = { HALLVI_STATE_DIR: hallvi.stateDir };
  return { home, mcp: (...args) => runCli(['mcp', ...args], { home, env, node: machineNode }) };
}

test('install writes an entry that reaches the running Hallvi, and remove takes it out', async () => {
  const { home, mcp } = account();
  const file = join(home, '.codex/config.toml');
  const installed = await mcp('install', 'codex');
  expect(installed).toMatchObject({ code: 0, stdout: expect.stringContaining(readFileSync(file, 'utf8')) });
  const agent = await startEntry(parse(readFileSync(file, 'utf8')).mcp_servers.hallvi);
  expect(await agent.call('apps')).toMatchObject({ controller: hallvi.url, applications: [] });

  expect(await mcp('test', 'codex')).toMatchObject({ code: 0, stdout: expect.stringContaining('works') });
  expect((await mcp('status')).stdout).toMatch(/^codex +registered +\/.*\nclaude-code +not registered/);
  expect((await mcp('remove', 'codex', '--json')).json).toMatchObject({ removed: true, state: 'absent' });
  expect(readFileSync(file, 'utf8')).toBe('');
});

test('a second controller needs another name, or --replace', async () => {
  const { home, mcp } = account();
  const other = `http://127.0.0.1:${await freePort()}`;
  const controllers = () =>
    Object.entries(JSON.parse(readFileSync(join(home, '.cursor/mcp.json'), 'utf8')).mcpServers)
      .map(([name, { args }]) => `${name} ${args.at(-1)}`)
      .sort();
  await mcp('install', 'cursor', '--controller', other);
  expect(await mcp('test', 'cursor')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`Nothing answered at ${other}`),
  });
  expect(await mcp('install', 'cursor')).toMatchObject({ code: 1, stderr: expect.stringContaining('--replace') });
  await mcp('install', 'cursor', '--name', 'hallvi-dev');
  expect(controllers()).toEqual([`hallvi ${other}`, `hallvi-dev ${hallvi.url}`]);
  await mcp('install', 'cursor', '--replace');
  expect(controllers()).toEqual([`hallvi ${hallvi.url}`, `hallvi-dev ${hallvi.url}`]);
});

test.each([
  [{ command: '/nowhere/node' }, /\/nowhere\/node did not answer.*no such program/],
  [{ command: 'sh', args: ['-c', 'echo The bundle is missing >&2; exit 1'] }, /The bundle is missing/],
  [undefined, /Register it first/],
])('test says why the entry %j does not work', async (entry, cause) => {
  const { home, mcp } = account();
  writeFileSync(join(home, '.claude.json'), JSON.stringify({ mcpServers: { hallvi: entry } }));
  const { code, json } = await mcp('test', 'claude-code', '--json');
  expect([code, json.error.message]).toEqual([1, expect.stringMatching(cause)]);
});

test.each([
  ['install'],
  ['install', 'emacs'],
  ['install', 'codex', '--name', 'a.b'],
  ['install', 'codex', '--http', '0'],
])('%s %s is a usage error that writes nothing (%#)', async (...args) => {
  const { home, mcp } = account();
  const { code, json, stderr } = await mcp(...args, '--json');
  expect([code, json.error.code, stderr, existsSync(join(home, '.codex'))]).toEqual([1, 'usage', '', false]);
});
