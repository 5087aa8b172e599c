import { expect, test } from 'vitest';
import { addressOf, serverName } from '../../../../controller/providers/hetzner/rental.ts';
import { shared } from '../../../support/clean-up.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { describeWith } from '../../../support/needs.ts';
import { approvalOf, connect, piCalls, spendingOf } from '../../../support/providers/accounts.ts';
import { hetznerError, startHetzner } from '../../../support/providers/hetzner.ts';
import { startRentableServer } from '../../../support/providers/rented-server.ts';
import { filesHolding, until } from '../../../support/scratch.ts';

describeWith(['docker'], 'renting a server', () => {
  const server = shared(() => startRentableServer({ images: [] }));
  const usual = shared(() => startHallvi());

  async function setUp(permissionMode = 'bypass', hallvi = usual) {
    const hetzner = await startHetzner({ boot: server.boot });
    await connect(hallvi, 'hetzner', hetzner);
    hetzner.requests.length = 0;
    const app = await hallvi.addApplication({ permissionMode, host: undefined });
    async function expectOneConnectedServer() {
      expect([hetzner.servers.length, hetzner.firewalls.length, hetzner.ssh_keys.length]).toEqual([1, 1, 1]);
      const serverId = String(hetzner.servers[0].id);
      expect((await app.inspect()).application.host).toMatchObject({
        address: server.address,
        user: 'root',
        provider: 'hetzner',
        serverId,
      });
      expect((await spendingOf(hallvi, app)).costs).toMatchObject([
        { resource: `servers/${serverId}`, price: { amount: 4.6, currency: 'USD' } },
      ]);
    }
    return { hetzner, app, expectOneConnectedServer, rent: () => app.ask('/rent cx23 fsn1') };
  }

  test('one approval with the price gives a firewalled server, under a key that only it holds', async () => {
    const { hetzner, app, expectOneConnectedServer } = await setUp('pi-decides');
    hetzner.actionPolls = 2;
    const request = await app.send('/rent CX23 fsn1');
    expect((await approvalOf(usual, app, request)).risks).toMatchObject([
      { text: expect.stringContaining('4.60 USD a month') },
      { kind: 'opens-port' },
    ]);
    expect(hetzner.seen(/^POST/)).toEqual([]);
    await request.approve();
    const { evidence } = await request.until('completed');
    expect(evidence[0].output).toMatch(/Docker Compose version/);
    await expectOneConnectedServer();

    const [{ body: order }] = hetzner.seen(/POST \/servers/);
    expect(order).toMatchObject({
      firewalls: [{ firewall: hetzner.firewalls[0].id }],
      labels: { 'hallvi-application': app.id },
    });
    expect(hetzner.firewalls[0].rules.map(({ protocol, port }) => port ?? protocol)).toEqual([
      '22',
      '80',
      '443',
      'icmp',
    ]);
    const { host } = (await ok(usual.owner('GET', '/overview'))).applications.find(({ id }) => id === app.id);
    expect(await server.run('ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key', { asRoot: true })).toContain(
      host.hostKeyFingerprint,
    );
    expect(filesHolding(usual.stateDir, order.user_data.split('\\n')[4])).toEqual([]);
  });

  test('a lost reply at any step rents one server, also at an address whose last key was another', async () => {
    const { hetzner, rent, expectOneConnectedServer } = await setUp();
    for (const route of [/POST \/ssh_keys/, /POST \/firewalls/, /POST \/servers/]) hetzner.spoil(route, 'reply lost');
    expect((await rent()).status).toBe('completed');
    expect(hetzner.seen(/^POST/)).toHaveLength(3);
    await expectOneConnectedServer();
  });

  test('after a crash nothing is sent again, and renting again finishes the same server', async () => {
    const hallvi = await startHallvi();
    const { hetzner, app, rent, expectOneConnectedServer } = await setUp('bypass', hallvi);
    hetzner.spoil(/POST \/servers/, 'hang');
    const request = await app.send('/rent cx23 fsn1');
    await until(() => hetzner.servers[0]?.public_net.ipv4.ip === server.address);
    await hallvi.restart();
    const sent = hetzner.requests.length;
    await app.continue();
    expect((await request.until('failed')).failure).toMatch(/result is unknown/);
    expect(hetzner.requests).toHaveLength(sent);

    await app.change({ name: 'Renamed meanwhile' });
    expect((await rent()).evidence[0]).toMatchObject({
      status: 'succeeded',
      intent: expect.stringContaining('rented already'),
    });
    expect(hetzner.seen(/POST \/servers/)).toHaveLength(1);
    await expectOneConnectedServer();
  });

  test('an order that is refused or never arrives leaves one that can be made again', async () => {
    const { hetzner, app, rent, expectOneConnectedServer } = await setUp();
    hetzner.spoil(/POST \/servers/, hetznerError(412, 'resource_unavailable'));
    expect((await rent()).failure).toMatch(/Choose another type or location/);
    expect((await spendingOf(usual, app)).costs).toEqual([]);

    hetzner.spoil(/POST \/servers/, 'request lost');
    expect((await rent()).evidence[0].status).toBe('interrupted');
    hetzner.firewalls[0].rules = [];
    expect((await rent()).status).toBe('completed');
    expect(hetzner.firewalls[0].rules).toHaveLength(4);
    await expectOneConnectedServer();
  });

  test('what is withdrawn or sold out is neither offered nor rented', async () => {
    const { app } = await setUp();
    const { executionId } = await (await piCalls(usual, app, 'list_server_offers')).result();
    const { output } = await app.execution(executionId);
    expect(output.split('\n')[0]).toBe('cx23 in fsn1: 2 x86 cores, 4 GB of memory, 40 GB of disk, 4.60 USD a month');
    for (const type of ['cx22', 'cax11']) {
      expect(output).not.toContain(`\n${type} `);
      expect((await app.ask(`/rent ${type} fsn1`)).failure).toMatch(
        new RegExp(`no ${type} to rent in fsn1 now. It offers cx23`),
      );
    }
  });
});

test('any application’s name gives a host name, and an IPv6 network gives its first address', () => {
  const id = '0123abcd-0000-4000-8000-000000000000';
  expect(['Götz’s Shop!', '商店'].map((name) => serverName({ id, name }))).toEqual([
    'gotz-s-shop-0123abcd',
    'hallvi-0123abcd',
  ]);
  expect(addressOf({ public_net: { ipv4: null, ipv6: { ip: '2001:db8:1234::/64' } } })).toBe('2001:db8:1234::1');
});
