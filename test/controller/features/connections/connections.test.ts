import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { shared } from '../../../support/clean-up.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { connect, piCalls } from '../../../support/providers/accounts.ts';
import { startCloudflare } from '../../../support/providers/cloudflare.ts';
import { refusal } from '../../../support/providers/fake.ts';
import { startGitHub } from '../../../support/providers/github.ts';
import { hetznerError, startHetzner } from '../../../support/providers/hetzner.ts';
import { filesHolding, freePort, scratchFolder } from '../../../support/scratch.ts';

describe('connecting an account', () => {
  const world = shared(async () => {
    const home = scratchFolder();
    const fakes = { hetzner: await startHetzner(), cloudflare: await startCloudflare(), github: await startGitHub() };
    for (let at = 0; at < 52; at++) fakes.cloudflare.addZone(`site${at}.test`);
    mkdirSync(join(home, 'bin'));
    const gh = `#!/bin/sh\necho "$@" >~/gh-ran\ncat ~/gh-token`;
    writeFileSync(join(home, 'bin/gh'), gh, { mode: 0o755 });
    return { ...fakes, hallvi: await startHallvi({ home, env: { PATH: `${home}/bin:${process.env.PATH}` } }) };
  });
  const put = (provider, token, baseUrl = world[provider].url) =>
    world.hallvi.owner('PUT', `/connections/${provider}`, { token, baseUrl });
  const listed = () => ok(world.hallvi.owner('GET', '/connections'));

  test.each([
    ['hetzner', 'read-only', (fake) => fake.readOnlyToken, /read-only.*Read & Write/],
    ['hetzner', 'the half that the console shows', (fake) => fake.token.slice(0, 32), /has 64 characters/],
    ['hetzner', 'deleted', () => 'x'.repeat(64), /does not know this token/],
    ['hetzner', 'broken over two lines', (fake) => fake.token.replace(/.{32}/, '$&\n'), /space or a line break inside/],
    ['hetzner', 'the dots that hid it', () => '••••••••', /not a token as it was issued/],
    ['hetzner', 'empty', () => ' \n', /Paste the token first/],
    ['cloudflare', 'the Global API Key', (fake) => fake.globalKey, /Global API Key/],
    ['cloudflare', 'expired', (fake) => fake.expiredToken, /has expired/],
    ['cloudflare', 'read-only', (fake) => fake.readOnlyToken, /cannot change DNS records/],
    ['cloudflare', 'an account’s, and refused', (fake) => `${fake.accountToken}x`, /account-owned token/],
    ['cloudflare', 'unknown', () => 'x'.repeat(40), /does not know this token/],
    ['github', 'expired', () => 'ghp_expired', /expired, was revoked/],
    ['github', 'without the scope', (fake) => fake.scopelessToken, /"repo" scope/],
  ])(
    'a %s token that is %s is refused with its cause, and the one before it stays',
    async (provider, _name, token, cause) => {
      await connect(world.hallvi, provider, world[provider]);
      const before = await listed();
      expect(await put(provider, token(world[provider]))).toMatchObject({
        status: 400,
        body: { error: expect.stringMatching(cause) },
      });
      expect(await listed()).toEqual(before);
    },
  );

  test.each([' %\r\n', '\uFEFF%\u200B', 'Bearer %', '"%"', "export HCLOUD_TOKEN='%'"])(
    'a token pasted as %j works, and the check creates nothing',
    async (form) => {
      const { status, body } = await put('hetzner', form.replace('%', world.hetzner.token), `${world.hetzner.url}/`);
      expect([status, body.found, world.hetzner.ssh_keys]).toEqual([200, 'A project with 0 servers', []]);
    },
  );

  test('a Cloudflare token that an account owns works, and every page of its zones is read', async () => {
    expect((await put('cloudflare', world.cloudflare.accountToken)).body.found).toBe(
      'site0.test, site1.test, site2.test and 49 more',
    );
  });

  test('a base URL that is down, is not the API or would send the token in the clear is named', async () => {
    const errorAt = async (baseUrl) => (await put('hetzner', world.hetzner.token, baseUrl)).body.error;
    const down = `http://127.0.0.1:${await freePort()}`;
    expect(await errorAt(down)).toContain(`cannot reach Hetzner at ${down} (ECONNREFUSED)`);
    // Also loopback, so that nothing would leave this machine if the rule broke.
    expect(await errorAt(down.replace('.1:', '.2:'))).toMatch(/Give an https:\/\/ base URL/);
    world.hetzner.spoil(/GET/, refusal(200, '<html>Welcome</html>'));
    expect(await errorAt()).toMatch(/did not answer as Hetzner does.*Check the base URL/);
    expect((await world.hallvi.owner('PUT', '/connections/other', { token: 'x' })).status).toBe(404);
  });

  test('the gh login is read only when the owner asks for it', async () => {
    const { hallvi, github } = world;
    const adopt = () => hallvi.owner('POST', '/connections/github/gh-login', { baseUrl: github.url });
    await ok(hallvi.owner('DELETE', '/connections/github'));
    expect((await listed()).github).toBeUndefined();
    expect(existsSync(join(hallvi.home, 'gh-ran'))).toBe(false);

    expect((await adopt()).body.error).toMatch(/not signed in to 127.0.0.1. Run `gh auth login`/);
    writeFileSync(join(hallvi.home, 'gh-token'), `${github.token}\n`);
    expect((await adopt()).body.found).toBe('Signed in as octo-owner');
  });

  test('a token reaches no file, no answer and no model, even when the provider repeats it', async () => {
    const { hallvi, hetzner } = world;
    const fresh = 'f'.repeat(64);
    hetzner.spoil(/GET/, hetznerError(403, 'forbidden', `no access for ${fresh}`));
    expect((await put('hetzner', fresh)).body.error).toContain('no access for [redacted]');

    await connect(hallvi, 'hetzner', hetzner);
    hetzner.spoil(/GET/, hetznerError(403, 'forbidden', `no access for ${hetzner.token}`));
    const app = await hallvi.addApplication();
    const request = await piCalls(hallvi, app, 'hetzner_request', { intent: 'Look', method: 'GET', path: '/servers' });
    const result = await request.result();
    expect(result.summary).toContain('no access for [redacted');
    expect(JSON.stringify([result, request.model.requests, await listed()])).not.toContain(hetzner.token);
    expect(filesHolding(hallvi.stateDir, hetzner.token)).toEqual([]);
    expect((await app.ask('/run env')).evidence[0].output).not.toMatch(/redacted/);
  });
});
