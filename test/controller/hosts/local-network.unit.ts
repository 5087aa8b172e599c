import { Socket } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { visit } from '../../../controller/features/checks/visit.ts';
import { localNetworkAdvice } from '../../../controller/hosts/local-network.ts';
import { explainSsh } from '../../../controller/hosts/ssh/failures.ts';
import { openModel } from '../../../controller/providers/model/pi.ts';
import { freePort } from '../../support/scratch.ts';

const fromSsh = (host, why = 'No route to host') => `ssh: connect to host ${host} port 22: ${why}\r\n`;
const fromNode = (address) => new Error(`connect EHOSTUNREACH ${address}:11434 - Local (192.168.1.5:50123)`);
const fromFetch = (cause) => new TypeError('fetch failed', { cause });

test.each([
  fromSsh('192.168.1.20'),
  fromSsh('nas.local'),
  fromSsh('fe80::1%en0'),
  fromNode('10.0.0.7'),
  fromFetch(fromNode('fd00::7')),
  fromFetch(new AggregateError([fromNode('2001:db8::7'), fromNode('169.254.3.4')])),
])('on macOS, no route to a local address points to the Local Network setting: %s', (failure) => {
  expect(localNetworkAdvice(failure, 'darwin')).toContain('Privacy & Security, Local Network');
  expect(localNetworkAdvice(failure, 'linux')).toBe('');
});

test.each([fromSsh('203.0.113.9'), fromFetch(fromNode('2001:db8::7')), fromSsh('192.168.1.20', 'Connection refused')])(
  'a public address, or another failure, does not: %s',
  (failure) => {
    expect(localNetworkAdvice(failure, 'darwin')).toBe('');
  },
);

/** As macOS does for an app that may not use the local network: every connection fails, and nothing is sent. */
function denyLocalNetwork() {
  const platform = Object.getOwnPropertyDescriptor(process, 'platform');
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  const connect = vi.spyOn(Socket.prototype, 'connect').mockImplementation(function () {
    process.nextTick(() => this.destroy(Object.assign(fromNode('192.168.1.20'), { code: 'EHOSTUNREACH' })));
    return Object.assign(this, { connecting: true });
  });
  onTestFinished(() => {
    Object.defineProperty(process, 'platform', platform);
    connect.mockRestore();
  });
}

test('for a server, the advice comes before what ssh said, which the screens fold away', () => {
  denyLocalNetwork();
  expect(explainSsh({ user: 'ann', address: 'home', port: 22 }, fromSsh('192.168.1.20'))).toMatchObject({
    kind: 'unreachable',
    message: expect.stringMatching(/is right\. macOS .* Local Network\. ssh said: /),
  });
});

test('a check of an address and a request to a model give it too', async () => {
  const url = `http://127.0.0.1:${await freePort()}`;
  const { signal } = new AbortController();
  const model = await openModel({ provider: 'openai-compatible', model: 'local', baseUrl: `${url}/v1` });
  denyLocalNetwork();
  expect((await visit({ url, resolvers: [] }, signal)).problem).toMatch(/cannot be reached\. macOS .* Local Network/);
  const turn = { system: '', messages: [{ role: 'user', text: 'Hello' }], tools: [], callable: [], signal };
  await expect(model.takeTurn(turn)).rejects.toThrow(/could not be reached.* Local Network/);
});
