import { describe, expect, test } from 'vitest';
import { domainInput } from '../../../../controller/contract/domains.ts';
import { parseInput } from '../../../../controller/contract/inputs.ts';
import { recordFor } from '../../../../controller/features/domains/dns-records.ts';
import { lookUp } from '../../../../controller/providers/dns/lookup.ts';
import { shared } from '../../../support/clean-up.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { describeWith } from '../../../support/needs.ts';
import { connect, piCalls } from '../../../support/providers/accounts.ts';
import { startCloudflare } from '../../../support/providers/cloudflare.ts';
import { startDnsServer } from '../../../support/providers/dns-server.ts';
import { hetznerError, startHetzner } from '../../../support/providers/hetzner.ts';
import { spareLoopbackAddress } from '../../../support/providers/rented-server.ts';
import { until } from '../../../support/scratch.ts';

describe('a domain as people type it', () => {
  test.each([
    [' HTTPS://App.Example.COM/ ', 'app.example.com'],
    ['example.com.', 'example.com'],
    ['\u200Bhttp://example.com.\u00A0', 'example.com'],
    ['https://example.com:443/', 'example.com'],
    ['GÖTZ.it', 'xn--gtz-sna.it'],
    ['go\u0308tz.it', 'xn--gtz-sna.it'],
    ['straße。de', 'xn--strae-oqa.de'],
    ['пример.рф', 'xn--e1afmkfd.xn--p1ai'],
  ])('%j is %s', (typed, name) => expect(parseInput(domainInput, typed)).toBe(name));

  test.each([
    ['a_b.example.com', /underscore/],
    ['*.example.com', /wildcard/],
    ['203.0.113.7', /IP address/],
    ['2001:db8::1', /IP address/],
    ['example.com/shop', /no port or path/],
    ['example.com:8080', /no port or path/],
    ['localhost', /not a domain/],
    ['a.com, b.com', /not a domain/],
    ['me@example.com', /not a domain/],
    ['example.com {\n}', /not a domain/],
    ['-a.example.com', /not a domain/],
    [' ', /Give a domain/],
  ])('%j is refused with the reason', (typed, reason) => expect(() => parseInput(domainInput, typed)).toThrow(reason));
});

describe('DNS records', () => {
  const usual = shared(() => startHallvi());
  // Never contacted: its address only goes into records.
  const host = {
    kind: 'ssh',
    address: '127.0.0.9',
    port: 22,
    user: 'root',
    hostKeyFingerprint: `SHA256:${'a'.repeat(43)}`,
  };

  async function setUp(permissionMode = 'pi-decides', hallvi = usual) {
    const records = ['shop.co.test NS ada.ns.cloudflare.com'];
    const dns = await startDnsServer(() => records);
    await ok(hallvi.owner('PUT', '/domains/settings', { resolvers: [dns.resolver] }));
    for (const provider of ['hetzner', 'cloudflare']) await ok(hallvi.owner('DELETE', `/connections/${provider}`));
    const app = await hallvi.addApplication({ permissionMode, host });
    return { records, app, pi: (tool, input) => piCalls(hallvi, app, tool, input) };
  }

  const accounts = {
    async cloudflare() {
      const fake = await startCloudflare();
      fake.addZone('shop.co.test', [
        ['shop.co.test', 'A', '192.0.2.1'],
        ['www.shop.co.test', 'CNAME', 'old.example'],
        ['mail.shop.co.test', 'TXT', 'kept'],
      ]);
      return fake;
    },
    async hetzner() {
      const fake = await startHetzner();
      fake.addZone('shop.co.test', [
        ['@', 'A', '192.0.2.1'],
        ['www', 'CNAME', 'old.example.'],
        ['mail', 'TXT', 'kept'],
      ]);
      return fake;
    },
  };

  describe.each(['cloudflare', 'hetzner'])('through %s', (provider) => {
    async function connected() {
      const world = await setUp();
      const fake = await accounts[provider]();
      await connect(usual, provider, fake);
      fake.requests.length = 0;
      return { ...world, fake, set: (input) => world.pi('set_dns_record', input) };
    }

    test('a new name is pointed at the server once, even when the reply is lost', async () => {
      const { fake, set } = await connected();
      fake.spoil(/POST/, 'reply lost');
      for (const name of ['https://Mail.shop.co.test/', 'mail.shop.co.test'])
        expect(await (await set({ name })).result()).toMatchObject({
          status: 'succeeded',
          summary: expect.stringContaining('has A 127.0.0.9'),
        });
      expect(fake.records().filter((line) => line.startsWith('mail'))).toEqual([
        'mail.shop.co.test TXT kept',
        'mail.shop.co.test A 127.0.0.9',
      ]);
      expect(fake.seen(/POST/)).toHaveLength(1);
    });

    test('replacing or removing a record waits, and shows the old value', async () => {
      const { fake, set } = await connected();
      for (const [input, old] of [
        [{ name: 'shop.co.test' }, 'A 192.0.2.1'],
        [{ name: 'www.shop.co.test', value: '2001:0DB8:0::/64' }, 'CNAME old.example'],
        [{ name: 'shop.co.test', remove: 'A' }, 'A 127.0.0.9'],
      ]) {
        const before = fake.records();
        const request = await set(input);
        expect(await request.approval()).toMatchObject({
          reason: expect.stringContaining(old),
          details: [{ label: 'Now', value: old }, {}],
        });
        expect(fake.records()).toEqual(before);
        await request.approve();
        expect(await request.result()).toMatchObject({ status: 'succeeded', output: `Before: ${old}` });
      }
      expect(fake.records()).toEqual(['mail.shop.co.test TXT kept', 'www.shop.co.test AAAA 2001:db8::1']);
    });
  });

  test('a record that changed while the approval waited is left alone', async () => {
    const { pi } = await setUp();
    const cloudflare = await accounts.cloudflare();
    await connect(usual, 'cloudflare', cloudflare);
    const request = await pi('set_dns_record', { name: 'shop.co.test' });
    await request.approval();
    cloudflare.zones[0].records[0].content = '192.0.2.2';
    await request.approve();
    expect((await request.result()).summary).toMatch(/changed from A 192.0.2.1 to A 192.0.2.2. Nothing was sent/);
    expect(cloudflare.records()).toContain('shop.co.test A 192.0.2.2');
  });

  test('at Hetzner, an address is not removed for a CNAME that cannot follow, and a change cut short says what is left', async () => {
    const { pi } = await setUp('bypass');
    const hetzner = await startHetzner();
    hetzner.addZone('shop.co.test', [
      ['@', 'A', '192.0.2.1'],
      ['@', 'NS', 'hydrogen.ns.hetzner.com.'],
      ['www', 'A', '192.0.2.1'],
    ]);
    await connect(usual, 'hetzner', hetzner);
    const alias = async (name) => (await pi('set_dns_record', { name, value: 'new.example' })).result();
    expect((await alias('shop.co.test')).summary).toMatch(/^Nothing ran.*has NS records.*Give an IP address/);
    expect(hetzner.records()).toHaveLength(3);

    hetzner.spoil(/POST/, hetznerError(423, 'locked'));
    expect(await alias('www.shop.co.test')).toMatchObject({
      status: 'failed',
      summary: expect.stringContaining('www.shop.co.test had A 192.0.2.1, and now has no record'),
    });
  });

  test('the private address at which Hallvi reaches a server goes in a record only when it is asked for', () => {
    for (const address of ['100.101.102.103', '192.168.1.5', 'fd7a:115c::1']) {
      const application = { host: { ...host, address } };
      expect(() => recordFor('a.test', undefined, application)).toThrow(/Give its public one/);
      expect(recordFor('a.test', address, application).value).toBe(address);
    }
  });

  test('of two accounts with the zone the one that the registrar names is used, and a pending zone is pointed out', async () => {
    const { pi } = await setUp();
    const [cloudflare, hetzner] = [await startCloudflare(), await accounts.hetzner()];
    cloudflare.addZone('shop.co.test', [], 'pending');
    await connect(usual, 'cloudflare', cloudflare);
    const set = async () => (await (await pi('set_dns_record', { name: 'new.shop.co.test' })).result()).summary;
    expect(await set()).toMatch(/^At Cloudflare.*sets the name servers of shop.co.test to ada.ns.cloudflare.com and/);
    await connect(usual, 'hetzner', hetzner);
    expect(await set()).toBe('At Hetzner, new.shop.co.test has A 127.0.0.9.');

    const raw = await pi('hetzner_request', {
      intent: 'Remove it',
      method: 'DELETE',
      path: '/zones/shop.co.test/rrsets/@/A',
    });
    expect((await raw.approval()).details).toEqual([{ label: 'Its records now', value: '192.0.2.1' }]);
  });

  test('the access card takes only an account that has the domain', async () => {
    const { app, pi } = await setUp();
    expect((await (await pi('set_dns_record', { name: 'shop.co.test' })).result()).summary).toMatch(
      /Use ask_for_dns_access/,
    );
    const request = await pi('ask_for_dns_access', { domain: 'shop.co.test' });
    expect((await request.until('waiting-for-input')).attention.reason).toBe('Give access to the DNS of shop.co.test.');
    const answer = (through) => usual.owner('POST', `${app.path}/dns-access`, { domain: 'shop.co.test', through });

    await connect(usual, 'hetzner', await startHetzner());
    expect((await answer('hetzner')).body.error).toMatch(/opens no zone for shop.co.test/);
    await connect(usual, 'cloudflare', await accounts.cloudflare());
    await ok(answer('cloudflare'));
    await app.request((await request.until('completed')).followUpRequestKey).until('completed');
    expect(JSON.stringify(request.model.requests.at(-1).messages.at(-1))).toContain('Cloudflare is connected');
  });

  test('a record added by hand is watched for, across a restart, until the old one has gone', async () => {
    const hallvi = await startHallvi();
    const { app, pi, records } = await setUp('pi-decides', hallvi);
    records.push('app.shop.co.test A 192.0.2.1');
    const request = await pi('ask_for_dns_record', { name: 'app.shop.co.test' });
    expect((await request.until('waiting-for-input')).attention.reason).toBe(
      'Add the DNS record app.shop.co.test A 127.0.0.9.',
    );

    records.push('app.shop.co.test A 127.0.0.9');
    expect((await ok(hallvi.owner('POST', `${app.path}/dns-records/look`, {}))).instead).toHaveLength(2);
    await hallvi.restart();
    expect((await request.read()).status).toBe('waiting-for-input');
    records.splice(1, 1);
    await until(async () => (await request.read()).followUpRequestKey);
  });

  test('a lookup follows a CNAME, and says who runs the zone', async () => {
    const { pi, records } = await setUp('always-ask');
    records.push('www.shop.co.test CNAME shop.co.test', 'shop.co.test AAAA 2001:db8::1');
    const { summary, output } = await (await pi('dns_lookup', { name: 'WWW.shop.co.test' })).result();
    expect(summary).toBe('www.shop.co.test has CNAME shop.co.test, AAAA 2001:db8::1.');
    expect(JSON.parse(output)).toMatchObject({ zone: 'shop.co.test', provider: 'cloudflare' });
  });
});

describeWith(['root'], 'a zone’s own name server', () => {
  test('is asked in place of a resolver, which would remember that the name was missing', async () => {
    const address = spareLoopbackAddress();
    const records = [];
    await startDnsServer(() => records, { address, port: 53 });
    const { resolver, asked } = await startDnsServer(() => ['shop.test NS ns.host.test', `ns.host.test A ${address}`]);
    const look = async () => (await lookUp('app.shop.test', [resolver], new AbortController().signal)).records;
    expect(await look()).toEqual([]);
    records.push('app.shop.test A 192.0.2.7');
    expect(await look()).toEqual([{ name: 'app.shop.test', type: 'A', value: '192.0.2.7' }]);
    expect(asked).not.toContain('app.shop.test');
  });
});
