import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { shared } from '../../../support/clean-up.ts';
import { jobFolders, ok, startHallvi } from '../../../support/hallvi.ts';
import { startFakeHub } from '../../../support/hapi/fake-hub.ts';
import { startEntry } from '../../../support/mcp.ts';
import { filesHolding, freePort, until } from '../../../support/scratch.ts';
import { connectFakeHub, connectHub } from './rig.ts';

describe('the Hub in Settings', () => {
  const rig = shared(async () => ({ hallvi: await startHallvi() }));
  const owner = (...request) => rig.hallvi.owner(...request);
  const allow = (agentAccess) => ok(owner('PATCH', '/hapi', { agentAccess }));
  const cursorFile = () => join(rig.hallvi.home, '.cursor', 'mcp.json');
  const entry = () => JSON.parse(readFileSync(cursorFile(), 'utf8')).mcpServers['hallvi-hapi'];
  const holding = (text) => filesHolding(rig.hallvi.home, text).map((name) => join(rig.hallvi.home, name));

  test('a bad token, a Hub that is down and a bad address are each named, and the Hub before them stays', async () => {
    const { url, token } = await connectFakeHub(rig.hallvi);
    const down = `http://127.0.0.1:${await freePort()}`;
    const echoing = await startFakeHub();
    echoing.intercept('POST /api/auth', ({ body }) => [400, { error: `Invalid ${body.accessToken}` }]);
    for (const [input, status, error] of [
      [{ url, token: 'not-the-token' }, 400, 'refused the access token'],
      [{ url: down, token }, 503, `cannot reach the Hub at ${down} (ECONNREFUSED)`],
      [{ url: `${url}/sessions`, token }, 400, 'no path'],
      [{ url: 'http://hub.test', token }, 400, 'unencrypted'],
      [{ url: echoing.url, token: echoing.token }, 400, 'Invalid [redacted]'],
    ]) {
      expect(await owner('PUT', '/hapi', input)).toMatchObject({
        status,
        body: { error: expect.stringContaining(error) },
      });
    }
    expect((await ok(owner('GET', '/hapi'))).hub).toMatchObject({ url, found: 'Online: workbench.' });
    await connectHub(rig.hallvi, { url: ` ${url}/ `, token: `CLI_API_TOKEN="${token}"\n` });
  });

  test('the token leaves the vault only for one private file, and only while agents have access', async () => {
    const hub = await connectFakeHub(rig.hallvi);
    expect((await owner('PUT', '/hapi/mcp/cursor', {})).status).toBe(409);
    expect(holding(hub.token)).toEqual([]);

    const { tokenFile } = await allow('observer');
    for (const host of ['codex', 'cursor']) await ok(owner('PUT', `/hapi/mcp/${host}`, {}));
    expect(holding('HAPI_ACCESS_TOKEN_FILE')).toHaveLength(2);
    expect([holding(hub.token), statSync(tokenFile).mode & 0o777]).toEqual([[tokenFile], 0o600]);
    expect(JSON.stringify(await ok(owner('GET', '/hapi')))).not.toContain(hub.token);
    const { evidence } = await (await rig.hallvi.addApplication()).ask(`/run cat ${tokenFile}`);
    expect(evidence[0].output).toBe('[redacted HAPI token]\n');
    await until(() => jobFolders(rig.hallvi.home).length === 0);

    rmSync(tokenFile);
    expect((await ok(owner('GET', '/hapi'))).hub.agentAccess).toBe('none');
    await allow('observer');
    await allow('none');
    expect(holding(hub.token)).toEqual([]);
    await allow('owner');
    await ok(owner('DELETE', '/hapi'));
    expect(holding(hub.token)).toEqual([]);
  });

  test('an entry left from another Hub is shown as different, and cannot reach the new token', async () => {
    await connectFakeHub(rig.hallvi);
    await allow('owner');
    await ok(owner('PUT', '/hapi/mcp/cursor', { replace: true }));
    // As the desktop app leaves it for a headless controller.
    writeFileSync(cursorFile(), JSON.stringify({ mcpServers: { 'hallvi-hapi': { ...entry(), command: '/bin/sh' } } }));

    await connectFakeHub(rig.hallvi);
    expect((await ok(owner('GET', '/hapi'))).hub.agentAccess).toBe('none');
    const { registrations } = await allow('observer');
    expect(registrations.find(({ host }) => host === 'cursor').state).toBe('different');
    expect(existsSync(entry().env.HAPI_ACCESS_TOKEN_FILE)).toBe(false);
  });

  test('the registered entry has the chosen policy, and works with no controller running', async () => {
    await connectFakeHub(rig.hallvi);
    await allow('observer');
    await ok(owner('PUT', '/hapi/mcp/cursor', { replace: true }));
    expect((await ok(owner('POST', '/hapi/mcp/cursor/test'))).machines).toMatchObject([{ name: 'workbench' }]);
    const call = async ({ client }, name) => (await client.callTool({ name, arguments: {} })).structuredContent;
    expect((await call(await startEntry(entry()), 'get_capabilities')).mode).toBe('observer');

    await allow('owner');
    await rig.hallvi.process.kill('SIGTERM');
    const agent = await startEntry(entry());
    expect((await call(agent, 'get_capabilities')).mode).toBe('owner');
    expect((await call(agent, 'list_machines')).machines).toHaveLength(1);
  });
});
