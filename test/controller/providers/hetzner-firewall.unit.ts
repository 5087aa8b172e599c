import { expect, test } from 'vitest';
import { callHetzner } from '../../../controller/providers/hetzner/client.ts';
import { blockedPorts, setPublicPorts } from '../../../controller/providers/hetzner/firewall.ts';
import { startHetzner } from '../../support/providers/hetzner.ts';

const rule = (port, source = '0.0.0.0/0') => ({ direction: 'in', protocol: 'tcp', port, source_ips: [source] });
const tcp = (...ports) => ports.map((port) => ({ port, protocol: 'tcp' }));

async function rented(...rules) {
  const hetzner = await startHetzner();
  const api = { title: 'Hetzner', baseUrl: hetzner.url, token: hetzner.token, signal: new AbortController().signal };
  const labels = { 'hallvi-application': 'one' };
  await callHetzner(api, 'POST', '/firewalls', { name: 'one', labels, rules });
  const [firewall] = hetzner.firewalls;
  const order = { name: 'one', labels, server_type: 'cx23', image: 'debian-13', location: 'fsn1' };
  await callHetzner(api, 'POST', '/servers', { ...order, firewalls: [{ firewall: firewall.id }] });
  return { api, firewall, id: String(hetzner.servers[0].id) };
}

test('a port is blocked unless a rule names it, or the firewall is detached', async () => {
  const { api, id, firewall } = await rented(rule('22'), rule('8000-8010'), rule('9100', '192.0.2.1/32'));
  expect(await blockedPorts(api, id, tcp(22, 5432, 8005, 8011, 9100))).toEqual([5432, 8011]);
  firewall.applied_to = [];
  expect([await blockedPorts(api, id, tcp(5432)), await setPublicPorts(api, id, 'shop', [])]).toEqual([[], false]);
});

test('a public port does not widen the owner’s own rule for it', async () => {
  const { api, id, firewall } = await rented(rule('9100', '192.0.2.1/32'));
  const ports = [9100, 2222].map((port) => ({ port, protocol: 'tcp' }));
  expect(await setPublicPorts(api, id, 'shop', ports)).toBe(true);
  expect(firewall.rules.map(({ port, source_ips }) => [port, source_ips[0]])).toEqual([
    ['9100', '192.0.2.1/32'],
    ['2222', '0.0.0.0/0'],
  ]);
});

test('a rule for UDP does not let in the TCP port of the same number', async () => {
  const { api, id } = await rented({ ...rule('5000-6000'), protocol: 'udp' });
  expect(await blockedPorts(api, id, [...tcp(5432, 5060), { port: 5060, protocol: 'udp' }])).toEqual([5432]);
});
