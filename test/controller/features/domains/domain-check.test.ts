import { execFileSync } from 'node:child_process';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { expect, test } from 'vitest';
import { checkDomain } from '../../../../controller/features/domains/domain-check.ts';
import { describeStep } from '../../../../controller/features/domains/public-check.ts';
import { describeWith } from '../../../support/needs.ts';
import { startDnsServer } from '../../../support/providers/dns-server.ts';
import { spareLoopbackAddress } from '../../../support/providers/rented-server.ts';
import { listen } from '../../../support/scratch.ts';

describeWith(['root'], 'a domain that does not lead to Hallvi’s proxy', () => {
  async function check(address, { outside = address, rootCertificates, more = [], sshFailed = false } = {}) {
    const { resolver } = await startDnsServer(() => [`shop.test A ${address}`, ...more]);
    const { steps } = await checkDomain({
      domain: 'shop.test',
      server: { addresses: [outside], outside, sshFailed },
      settings: { resolvers: [resolver], rootCertificates },
      signal: new AbortController().signal,
    });
    return steps.map(describeStep);
  }

  test('is not visited when it points at another server', async () => {
    expect(await check('127.0.0.8', { outside: '127.0.0.9' })).toEqual([
      'DNS of shop.test (failed): A 127.0.0.8 is not this server. Point it at 127.0.0.9.',
    ]);
  });

  test('has a private address named as the cause', async () => {
    expect(await check(spareLoopbackAddress(), { more: ['shop.test AAAA fd00::1'] })).toEqual([
      expect.stringMatching(/^DNS of shop.test \(failed\): AAAA fd00::1 is a private address. Point it at 127/),
    ]);
  });

  test('is not told to remove an IPv6 address that the server could not be asked about', async () => {
    const dns = async (sshFailed) =>
      (await check(spareLoopbackAddress(), { more: ['shop.test AAAA 2001:db8::1'], sshFailed }))[0];
    expect(await dns(false)).toMatch(/\(failed\).*Remove that record/);
    expect(await dns(true)).toMatch(/\(unknown\).*cannot tell whether that is this server/);
  });

  test('has its closed ports named, 80 first', async () => {
    expect((await check(spareLoopbackAddress())).slice(1)).toEqual([
      expect.stringMatching(/^Port 80 of shop.test \(failed\): \S+ refuses connections/),
      expect.stringMatching(/^Port 443 of shop.test \(failed\)/),
    ]);
  });

  test('has the certificate and the page of another web server pointed out', async () => {
    const address = spareLoopbackAddress();
    const request = 'req -x509 -newkey ed25519 -nodes -keyout - -subj /CN=Other -addext subjectAltName=DNS:other.test';
    const [key, cert] = execFileSync('openssl', request.split(' '), { encoding: 'utf8', stdio: 'pipe' }).split(
      /(?=-----BEGIN)/,
    );
    await listen(createSecureServer({ key, cert }), 443, address);
    await listen(
      createServer((_request, response) => response.end('It works')),
      80,
      address,
    );
    expect((await check(address, { rootCertificates: cert })).slice(1)).toEqual([
      expect.stringMatching(/^Certificate of shop.test \(failed\): For another name. For other.test, from Other/),
      expect.stringMatching(/^HTTP redirect of shop.test \(failed\): HTTP 200, and no redirect/),
    ]);
  });
});
