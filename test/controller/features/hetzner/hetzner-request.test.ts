import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { plainPath } from '../../../../controller/providers/hetzner/raw-request.ts';
import { costOf } from '../../../../controller/providers/hetzner/request-cost.ts';
import { risksOf } from '../../../../controller/providers/hetzner/risks.ts';
import { shared } from '../../../support/clean-up.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { connect, piCalls, spendingOf } from '../../../support/providers/accounts.ts';
import { refusal } from '../../../support/providers/fake.ts';
import { hetznerError, startHetzner } from '../../../support/providers/hetzner.ts';
import { pricing } from '../../../support/providers/hetzner-catalog.ts';
import { filesHolding, until } from '../../../support/scratch.ts';

describe('hetzner_request', () => {
  const usual = shared(() => startHallvi());

  async function setUp(permissionMode = 'bypass', hallvi = usual) {
    const hetzner = await startHetzner();
    await connect(hallvi, 'hetzner', hetzner);
    hetzner.requests.length = 0;
    const app = await hallvi.addApplication({ permissionMode });
    const send = (method, path, body) =>
      piCalls(hallvi, app, 'hetzner_request', { intent: 'Use Hetzner', method, path, body });
    return {
      hetzner,
      app,
      send,
      result: async (...request) => (await send(...request)).result(),
      order: (more) =>
        send('POST', '/servers', {
          name: randomUUID(),
          server_type: 'cx23',
          location: 'fsn1',
          image: 'ubuntu-24.04',
          ...more,
        }),
      allow: (allowance) => ok(hallvi.owner('PUT', `${app.path}/spending`, { allowance })),
      costs: async () => (await spendingOf(hallvi, app)).costs,
    };
  }

  test('joins the pages of a list, through a rate limit and a fault, unless one page is asked for', async () => {
    const { hetzner, app, result } = await setUp();
    for (let at = 0; at < 30; at++)
      hetzner.ssh_keys.push({ id: at, name: `key${at}`, created: '', fingerprint: '', public_key: '', labels: {} });
    const names = async (path) =>
      JSON.parse((await app.execution((await result('GET', path)).executionId)).output).ssh_keys.map(
        ({ name }) => name,
      );
    hetzner.spoil(/GET/, hetznerError(429, 'rate_limit_exceeded'));
    hetzner.spoil(/GET/, refusal(502, '<html>Bad gateway</html>'));
    expect(await names('/ssh_keys')).toEqual(hetzner.ssh_keys.map(({ name }) => name));
    expect(await names('/ssh_keys?page=2&per_page=2')).toEqual(['key2', 'key3']);
  });

  test('waits for slow actions, reports a failed one, and hides the root password', async () => {
    const { hetzner, app, order, result } = await setUp();
    hetzner.actionPolls = 2;
    const request = await order();
    const made = await request.result();
    expect(made).toMatchObject({ status: 'succeeded', target: 'Hetzner Cloud: POST /servers' });
    expect(hetzner.seen(/GET \/actions/)).toHaveLength(4);
    expect(JSON.parse((await app.execution(made.executionId)).output).root_password).toBe('[redacted]');
    expect(JSON.stringify(request.model.requests)).not.toContain(hetzner.rootPassword);
    expect(filesHolding(usual.stateDir, hetzner.rootPassword)).toEqual([]);

    Object.assign(hetzner, { actionPolls: 1, actionError: { code: 'guest_agent_unavailable', message: 'no agent' } });
    expect(await result('POST', `/servers/${hetzner.servers[0].id}/actions/reset_password`)).toMatchObject({
      status: 'failed',
      summary: expect.stringMatching(/reset_password\) failed: no agent/),
    });
  });

  test('hides the key with which a secondary zone is transferred', async () => {
    const { hetzner, result } = await setUp();
    const tsig_key = 'c2VzYW1lLW9wZW4tNDI=';
    hetzner.spoil(/zones/, refusal(200, { zones: [{ primary_nameservers: [{ tsig_key }] }] }));
    const { output } = await result('GET', '/v1/zones?mode=secondary');
    expect(output).toContain('tsig_key');
    expect(output).not.toContain(tsig_key);
  });

  test('a refusal names its field or its fix, and counts no cost', async () => {
    const { hetzner, order, result, costs } = await setUp();
    expect((await (await order({ server_type: 'cx1' })).result()).summary).toMatch(
      /invalid_input.*server_type: unknown server type/,
    );
    expect(await costs()).toEqual([]);
    hetzner.spoil(/datacenters/, hetznerError(410, 'deprecated_api_endpoint'));
    expect((await result('GET', '/datacenters')).summary).toMatch(/gave way to \/locations/);
  });

  test('a change that was turned away is sent again', async () => {
    const { hetzner, order } = await setUp();
    hetzner.spoil(/POST/, hetznerError(429, 'rate_limit_exceeded'));
    hetzner.spoil(/POST/, hetznerError(409, 'conflict'));
    expect((await (await order()).result()).status).toBe('succeeded');
    expect(hetzner.servers).toHaveLength(1);
  });

  test.each([['reply lost'], [refusal(504, 'Gateway timeout')]])(
    'a change that ends in %j is unknown, is not sent again, and still counts',
    async (fault) => {
      const { hetzner, order, costs } = await setUp();
      hetzner.spoil(/POST/, fault);
      expect(await (await order()).result()).toMatchObject({
        status: 'interrupted',
        summary: expect.stringContaining('result is unknown'),
      });
      expect(hetzner.seen(/POST/)).toHaveLength(1);
      expect(await costs()).toMatchObject([
        { resource: expect.stringMatching(/^unconfirmed/), price: { amount: 4.6 } },
      ]);
    },
  );

  test.each(['a crash', 'a quit', 'Stop'])(
    '%s during a change leaves its result unknown, and sends nothing again',
    async (event) => {
      const hallvi = await startHallvi();
      const { hetzner, app, order, costs } = await setUp('bypass', hallvi);
      hetzner.spoil(/POST/, 'hang');
      const request = await order();
      await until(() => hetzner.servers.length === 1);
      if (event === 'Stop') await app.stop();
      else {
        await hallvi.restart(event === 'a crash' ? 'SIGKILL' : 'SIGTERM');
        await request.until('interrupted');
        await app.continue();
      }
      const { evidence } = await request.until(event === 'Stop' ? 'cancelled' : 'completed');
      expect(evidence).toMatchObject([
        { status: 'interrupted', summary: expect.stringContaining('result is unknown') },
      ]);
      expect(hetzner.seen(/POST/)).toHaveLength(1);
      expect(await costs()).toHaveLength(1);
    },
  );

  test('a call that waited is not sent to another account', async () => {
    const { hetzner, send } = await setUp('always-ask');
    const request = await send('DELETE', '/servers/7');
    await request.approval();
    const other = await startHetzner();
    await connect(usual, 'hetzner', other);
    await request.approve();
    expect((await request.result()).summary).toMatch(/connection changed while this call waited/);
    expect([...hetzner.seen(/DELETE/), ...other.seen(/DELETE/)]).toEqual([]);
  });

  describe('in Hallvi decides', () => {
    test('a purchase waits with its price until the allowance covers it, and costs add up', async () => {
      const { hetzner, order, allow, costs, result, send } = await setUp('pi-decides');
      const first = await order();
      expect(await first.approval()).toMatchObject({
        reason: expect.stringMatching(/4\.60 USD.*allowance of 0\.00 USD/),
        risks: [{ kind: 'costs-money', text: expect.stringContaining('4.60 USD a month') }],
      });
      expect(hetzner.seen(/POST/)).toEqual([]);
      await first.approve();
      await first.result();

      await allow(9.2);
      await (await order()).result();
      const [one, two] = hetzner.servers.map(({ id }) => `servers/${id}`);
      const third = await order();
      expect((await third.approval()).reason).toContain('13.80 USD');
      await third.decline();
      await third.result();

      const deletion = await send('delete', `/v1/${two}/`);
      expect((await deletion.approval()).risks).toMatchObject([{ kind: 'destroys-data' }]);
      await deletion.approve();
      await deletion.result();
      // A new size takes the place of the old one's price.
      await result('POST', `/${one}/actions/change_type`, { server_type: 'cx33', upgrade_disk: false });
      await result('POST', `/${one}/actions/enable_backup`);
      expect((await costs()).map(({ resource, price }) => [resource, price.amount])).toEqual([
        [one, 7.6],
        [`${one}/backups`, 1.4],
      ]);
      await ok(usual.owner('DELETE', `/costs/${encodeURIComponent(one)}`));
      expect(await costs()).toEqual([]);
    });

    test('a new size is priced with the server’s backups, which grow with it', async () => {
      const { hetzner, allow, costs, result, send } = await setUp('pi-decides');
      const server = hetzner.addServer({ name: 'web' });
      const path = `/servers/${server.id}/actions`;
      await allow(8.5);
      await result('POST', `${path}/enable_backup`);
      server.backup_window = '22-02';
      const resize = await send('POST', `${path}/change_type`, { server_type: 'cx33', upgrade_disk: false });
      expect(await resize.approval()).toMatchObject({
        reason: expect.stringContaining('costs to 9.00 USD'),
        risks: expect.arrayContaining([{ kind: 'costs-money', text: expect.stringContaining('9.00 USD a month') }]),
      });
      await resize.approve();
      await resize.result();
      expect((await costs()).map(({ price }) => price.amount)).toEqual([9]);
    });

    test.each(['a raw request', 'a rental'])('%s whose price rose while it waited is not sent', async (kind) => {
      const { hetzner, app, order } = await setUp('pi-decides');
      const rental = { serverType: 'CX23', location: 'fsn1' };
      const request = await (kind === 'a rental' ? piCalls(usual, app, 'rent_server', rental) : order());
      await request.approval();
      const dearer = JSON.stringify({ pricing }).replaceAll('"gross":"4.0', '"gross":"5.0');
      hetzner.spoil(/pricing/, refusal(200, dearer));
      // No server stands behind this fake, so an order that slipped through must not get one.
      hetzner.spoil(/POST \/servers/, hetznerError(412, 'resource_unavailable'));
      await request.approve();
      expect((await request.result()).summary).toMatch(/from 4.60 USD to 5.60 USD a month. Nothing was sent/);
      expect(hetzner.seen(/POST/)).toEqual([]);
    });

    test('an unknown price waits whatever the allowance, and so does every purchase after it', async () => {
      const { hetzner, order, allow } = await setUp('pi-decides');
      await allow(1_000);
      hetzner.spoil(/pricing/, hetznerError(403, 'forbidden'));
      const unpriced = await order();
      expect((await unpriced.approval()).risks[0].text).toMatch(/price is unknown/);
      await unpriced.approve();
      await unpriced.result();
      expect((await (await order()).approval()).reason).toMatch(/costs are not all known/);
    });
  });

  test('prices each kind of purchase, and takes an unfamiliar one as unknown', async () => {
    const { url: baseUrl, token } = await startHetzner();
    const api = { title: 'Hetzner', baseUrl, token, signal: new AbortController().signal };
    const amount = async (path, body) => {
      const cost = await costOf(api, { method: 'POST', ...plainPath(path), body });
      return cost ? (cost.price?.amount ?? 'unknown') : 'free';
    };
    for (const [path, body, expected] of [
      ['/servers', { server_type: 'CX23' }, 5.6],
      ['/servers', { server_type: 151, location: 'fsn1', public_net: { enable_ipv4: false } }, 4],
      ['/servers', { server_type: 'cx23', location: 'mars' }, 'unknown'],
      ['/volumes', { size: 100 }, 5],
      ['/volumes', { size: -100 }, 'unknown'],
      ['/volumes/1/actions/resize', { size: 200 }, 10],
      ['/load_balancers', { load_balancer_type: 'lb11', location: 'fsn1' }, 6],
      ['/floating_ips', { type: 'ipv4', home_location: 'hel1' }, 4],
      ['/primary_ips', { type: 'ipv4' }, 0.6],
      ['/servers/1/actions/create_image', {}, 'unknown'],
      ['/gpus', {}, 'unknown'],
      ['/firewalls', {}, 'free'],
      ['/servers/1/actions/reboot', {}, 'free'],
    ])
      expect(await amount(path, body), `${path} ${JSON.stringify(body)}`).toBe(expected);
  });

  test('every spelling of a path is judged as the one that is sent', () => {
    for (const typed of [
      'servers/1/actions/rebuild',
      '/v1/Servers//1/actions/rebuild/',
      ' /servers/1/actions/rebuild?a=b#c',
    ])
      expect(risksOf({ method: 'POST', ...plainPath(typed) })).toEqual([
        { kind: 'destroys-data', text: 'Erases the server’s disk.' },
      ]);
    expect(plainPath('/zones/a.test/rrsets/%40/a').path).toBe('/zones/a.test/rrsets/@/A');
    for (const typed of [
      '/firewalls/../servers',
      '/%73ervers',
      'http://127.0.0.1/v1/servers',
      '/servers#x',
      '/a\\b',
      '/',
    ])
      expect(() => plainPath(typed), typed).toThrow(/is not a path/);
  });
});
