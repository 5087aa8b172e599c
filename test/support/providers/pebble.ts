import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { until } from '../scratch.ts';
import { innerAddress, relay } from './rented-server.ts';

/** The server, as its containers reach it. */
const bridge = '172.17.0.1';

/**
 * Let's Encrypt's test authority, inside a rentable server's namespace. It validates for real, on ports 80 and 443 of
 * that server, where its own DNS sends every name. It never signs `refused.test`. Gives Hallvi's settings for it.
 */
export async function startPebble(server) {
  const file = (name) => join(server.folder, `pebble-${name}`);
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=pebble -days 2 -addext subjectAltName=IP:${bridge},IP:127.0.0.1`;
  execFileSync('openssl', [...request.split(' '), '-keyout', file('key'), '-out', file('cert')], { stdio: 'ignore' });
  const pebble = {
    listenAddress: `${bridge}:14000`,
    managementListenAddress: '127.0.0.1:15000',
    certificate: file('cert'),
    privateKey: file('key'),
    httpPort: 80,
    tlsPort: 443,
    domainBlocklist: ['refused.test'],
  };
  writeFileSync(file('config'), JSON.stringify({ pebble }));

  // Both end with the server.
  const dns = ['-dns01', '127.0.0.1:8053', '-management', '127.0.0.1:8055', '-defaultIPv4', innerAddress];
  const unused = ['-defaultIPv6', '-http01', '-https01', '-tlsalpn01'].flatMap((flag) => [flag, '']);
  const quick = ['PEBBLE_VA_NOSLEEP=1', 'PEBBLE_WFE_NONCEREJECT=0'];
  server.spawnBeside(['pebble-challtestsrv', ...dns, ...unused]).stdout.resume();
  server
    .spawnBeside(['env', ...quick, 'pebble', '-config', file('config'), '-dnsserver', '127.0.0.1:8053'])
    .stdout.resume();

  const ca = readFileSync(file('cert'), 'utf8');
  const port = await relay(server, '127.0.0.1', 0, ['busybox', 'nc', '127.0.0.1', '15000']);
  const root = await until(
    () =>
      new Promise((resolve) =>
        get(`https://127.0.0.1:${port}/roots/0`, { ca, agent: false }, (answer) => resolve(text(answer))).on(
          'error',
          () => resolve(null),
        ),
      ),
    'pebble to start',
  );
  return { acmeDirectory: `https://${bridge}:14000/dir`, rootCertificates: ca + root };
}
