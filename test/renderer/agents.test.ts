import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkScreen, startBrowser } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { startProcess } from '../support/processes.ts';
import { pressAndConfirm } from './confirm.ts';

describeWith(['browser'], 'Settings, Agents', () => {
  const rig = shared(async () => {
    const hallvi = await startHallvi();
    await hallvi.addApplication({ name: 'shop' });
    return { hallvi, page: await (await startBrowser()).openAsOwner(hallvi, '/settings/agents') };
  });
  const row = (name) => rig.page.getByRole('listitem', { name, exact: true });
  const click = (name, button) => row(name).getByRole('button', { name: button, exact: true }).click();
  const shows = (name, text) =>
    row(name)
      .getByText(text, { exact: typeof text === 'string' })
      .waitFor();
  const inHome = (path) => join(rig.hallvi.home, path);

  test('one click installs a hallvi command that needs no Node, and one removes it', async () => {
    await click('The hallvi command', 'Install');
    await shows('The hallvi command', /not on your PATH/);
    const env = { HOME: rig.hallvi.home, PATH: '', HALLVI_CONTROLLER_URL: rig.hallvi.url };
    const { stdout } = await startProcess(inHome('.local/bin/hallvi'), ['apps', '--json'], { env }).ended;
    expect(JSON.parse(stdout).applications).toMatchObject([{ name: 'shop' }]);
    await checkScreen(rig.page, 'agents-command');

    await click('The hallvi command', 'Remove');
    await shows('The hallvi command', 'Not installed');
    expect(existsSync(inHome('.local/bin/hallvi'))).toBe(false);
  });

  test('one click registers the entry on show, Test starts it, and one click removes it', async () => {
    await row('Codex').getByText('The entry in').click();
    const shown = await row('Codex').locator('pre').textContent();
    await click('Codex', 'Register');
    await shows('Codex', /Start a new Codex chat/);
    expect(readFileSync(inHome('.codex/config.toml'), 'utf8')).toBe(`${shown}\n`);

    await click('Codex', 'Test');
    await shows('Codex', `It works: ${rig.hallvi.url} listed 1 application.`);
    await checkScreen(rig.page, 'agents-registered');
    await click('Codex', 'Remove');
    await shows('Codex', 'Not registered');
    expect(readFileSync(inHome('.codex/config.toml'), 'utf8')).toBe('');
  });

  test('coming back to the window shows a broken file by name, and a different entry before it is replaced', async () => {
    await row('Codex').getByText('The entry in').click();
    writeFileSync(inHome('.claude.json'), '{\n  "mcpServers": {\n');
    mkdirSync(inHome('.cursor'));
    writeFileSync(inHome('.cursor/mcp.json'), '{"mcpServers": {"hallvi": {"command": "/old/<b>node</b>"}}}');
    await rig.page.evaluate(() => dispatchEvent(new Event('focus')));

    await shows('Claude Code', /\.claude\.json was left alone: line 3 is not valid JSON/);
    expect(await row('Claude Code').getByRole('button', { name: 'Register' }).count()).toBe(0);
    await shows('Cursor', /"command": "\/old\/<b>node<\/b>"/);
    await click('Cursor', 'Test');
    await shows('Cursor', /did not answer as an MCP server/);
    await checkScreen(rig.page, 'agents-problems');
    await pressAndConfirm(row('Cursor'), 'Replace');
    await shows('Cursor', 'Registered');
    expect(rig.page.problems).toEqual([]);
  });

  test('an entry that Hallvi did not write, or that was added to, is removed only after a question', async () => {
    const file = inHome('.cursor/mcp.json');
    await rig.hallvi.owner('PUT', '/agents/mcp/cursor', { replace: true });
    const ours = JSON.parse(readFileSync(file, 'utf8')).mcpServers.hallvi;
    for (const hallvi of [{ command: '/my/wrapper' }, { ...ours, env: { MINE: '/my/wrapper' } }]) {
      writeFileSync(file, JSON.stringify({ mcpServers: { hallvi } }));
      await rig.page.evaluate(() => dispatchEvent(new Event('focus')));
      await shows('Cursor', hallvi.env ? 'Registered' : 'Has a different entry');
      await click('Cursor', 'Remove');
      await row('Cursor').getByRole('dialog').getByText('/my/wrapper').waitFor();
      await checkScreen(rig.page, 'agents-confirm');
      await click('Cursor', 'Cancel');
      expect(readFileSync(file, 'utf8')).toContain('/my/wrapper');
      await pressAndConfirm(row('Cursor'), 'Remove');
      await shows('Cursor', 'Not registered');
    }
  });

  test('only the owner can change these files, and the entry names the controller’s own port', async () => {
    expect((await rig.hallvi.http('PUT', '/api/owner/agents/mcp/vscode')).status).toBe(401);
    expect((await rig.hallvi.owner('PUT', '/agents/mcp/emacs')).status).toBe(404);
    await rig.hallvi.owner('PUT', '/agents/mcp/vscode');
    const { servers } = JSON.parse(readFileSync(inHome('.config/Code/User/mcp.json'), 'utf8'));
    expect(servers.hallvi.args.slice(1)).toEqual(['mcp', '--controller', rig.hallvi.url]);
  });
});
